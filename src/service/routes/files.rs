//! The file methods of a session, which are guarded and redacted, and those of a volume, which are not.

use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::{Routes, SESSION, TENANT};
use crate::error::{Error, Result};
use crate::file_methods;
use crate::home::Usage;
use crate::input::{Input, Value};
use crate::service::ask::Ask;
use crate::service::refusal::Answer;
use crate::service::replier::Replier;
use crate::service::schemas::{Binary, Data, FileResult};
use crate::service::wire::Payload;
use crate::session::FileRequest;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(session_files))
        .routes(routes!(put_session_file))
        .routes(routes!(volume_files))
        .routes(routes!(put_volume_file))
        .routes(routes!(read_usage))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct FileArguments {
    /// Absolute, or relative to /workspace.
    #[schema(value_type = Option<String>, example = "notes.txt")]
    path: Value,
    /// For `writeFile` and `download`.
    #[schema(value_type = Option<Data>)]
    content: Value,
    /// For `listFiles` and `editFile`, as the library takes them.
    #[schema(value_type = Option<Object>)]
    options: Value,
}

impl FileArguments {
    pub fn read(self, method: &str) -> Result<FileRequest> {
        let (second, unused) = match method {
            "writeFile" | "download" => (self.content, Input::options(self.options)),
            _ => (self.options, Input::new("content", self.content)),
        };
        if unused.is_given() {
            return Err(Error::invalid(format_args!("{method} takes no {}. Remove it.", unused.name())));
        }
        FileRequest::read(method, Input::new("path", self.path), second)
    }
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub enum SessionMethod {
    ReadFile,
    ReadFileBytes,
    WriteFile,
    EditFile,
    ListFiles,
    Upload,
    Download,
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
enum VolumeMethod {
    ReadFile,
    ReadFileBytes,
    WriteFile,
    ListFiles,
    Remove,
}

/// One of a session's file methods. `upload` reads a file for an attachment, and `download` writes one.
#[utoipa::path(post, context_path = SESSION, path = "/files/{method}", params(("method" = inline(SessionMethod), Path)),
    request_body = FileArguments,
    responses((status = 200, content((FileResult = "application/json"), (Binary = "application/octet-stream"))))
)]
async fn session_files(ask: Ask) -> Answer {
    ask.choice::<SessionMethod>("method")?;
    let request = ask.json::<FileArguments>()?.read(ask.param("method"))?;
    in_session(ask, request).await
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
struct Target {
    /// Absolute, or relative to /workspace.
    path: String,
    /// `download` writes as that method does.
    #[serde(rename = "as")]
    method: Option<String>,
}

/// Writes the body to a file, as a session's `writeFile` does.
#[utoipa::path(put, context_path = SESSION, path = "/file", params(Target),
    request_body(content = Binary, content_type = "application/octet-stream")
)]
async fn put_session_file(ask: Ask) -> Answer {
    let request = read_put(&ask)?;
    in_session(ask, request).await
}

fn read_put(ask: &Ask) -> Result<FileRequest> {
    let Target { path, method } = ask.query()?;
    let method = match method.as_deref() {
        None => "writeFile",
        Some("download") => "download",
        Some(_) => return Err(Error::invalid("as must be download, or be left out.")),
    };
    FileRequest::read(method, Input::new("path", Value::Text(path)), Value::Bytes(ask.body.to_vec()))
}

async fn in_session(mut ask: Ask, request: FileRequest) -> Answer {
    let session = ask.session().await?;
    let is_change = is_change(&request);
    let start = move |reply: Replier| session.access_files(request, reply.with(Payload::files));
    if is_change { ask.change(start).await } else { ask.read(start).await }
}

fn is_change(request: &FileRequest) -> bool {
    matches!(request, FileRequest::Write { .. } | FileRequest::Edit { .. } | FileRequest::Download { .. })
}

/// One of the volume's file methods.
#[utoipa::path(post, context_path = TENANT, path = "/files/{method}", params(("method" = inline(VolumeMethod), Path)),
    request_body = FileArguments,
    responses((status = 200, content((FileResult = "application/json"), (Binary = "application/octet-stream"))))
)]
async fn volume_files(mut ask: Ask) -> Answer {
    let (method, arguments) = (ask.choice::<VolumeMethod>("method")?, ask.json::<FileArguments>()?);
    if !matches!(method, VolumeMethod::Remove) {
        let request = arguments.read(ask.param("method"))?;
        return in_volume(ask, request).await;
    }
    let path = file_methods::absolute(&Input::new("path", arguments.path).path()?);
    let home = ask.home().await?;
    ask.change(move |reply| home.remove(path, reply.json())).await
}

/// Writes the body to a file, as the volume's `writeFile` does.
#[utoipa::path(put, context_path = TENANT, path = "/file", params(Target),
    request_body(content = Binary, content_type = "application/octet-stream")
)]
async fn put_volume_file(ask: Ask) -> Answer {
    let request = read_put(&ask)?;
    in_volume(ask, request).await
}

async fn in_volume(mut ask: Ask, request: FileRequest) -> Answer {
    let home = ask.home().await?;
    match request {
        FileRequest::Read { path, as_text } => {
            ask.read(move |reply| home.read_file(path, as_text, reply.with(Payload::content))).await
        }
        FileRequest::Write { path, content } => {
            ask.change(move |reply| home.write_file(path, content, reply.json())).await
        }
        FileRequest::List(listing) => ask.read(move |reply| home.list_files(listing, reply.json())).await,
        _ => Err(Error::invalid("Only a session has this method.").into()),
    }
}

/// How much of its quota the volume uses.
#[utoipa::path(get, context_path = TENANT, path = "/usage", responses((status = 200, body = Usage)))]
async fn read_usage(mut ask: Ask) -> Answer {
    let home = ask.home().await?;
    ask.read(move |reply| home.usage(reply.json())).await
}
