//! The attachments that a tenant's volume stores.

use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::routes;

use super::{Routes, TENANT};
use crate::attachments::{self, Attachment};
use crate::error::{Code, Error, Result};
use crate::home::Home;
use crate::input::{Input, Value};
use crate::service::ask::Ask;
use crate::service::refusal::Answer;
use crate::service::schemas::Binary;
use crate::service::wire::Payload;

const ATTACHMENT_ID: &str = "The attachment's id";
/// They come back in a header, and the quota does not count them.
const MOST_NAME_BYTES: usize = 2048;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(list_attachments)).routes(routes!(put_attachment, get_attachment, delete_attachment))
}

/// Lists the attachments, oldest first.
#[utoipa::path(get, context_path = TENANT, path = "/attachments", responses((status = 200, body = Vec<Attachment>)))]
async fn list_attachments(ask: Ask) -> Answer {
    ask.read_home(attachments::list).await
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Labels {
    filename: String,
    mime_type: String,
    /// Milliseconds since the Unix epoch.
    created_at: u64,
}

/// Stores the body as an attachment.
#[utoipa::path(put, context_path = TENANT, path = "/attachments/{attachment}", params(Labels),
    request_body(content = Binary, content_type = "application/octet-stream")
)]
async fn put_attachment(ask: Ask) -> Answer {
    let (attachment, content) = (read_attachment(&ask)?, ask.body.clone());
    ask.change_home(move |home| {
        let most_bytes = home.sandbox.limits.attachment_bytes;
        if content.len() as u64 > most_bytes {
            let cure = "Compress or split it, or raise sandbox.limits.attachmentBytes.";
            return Err(Error::new(Code::TooLarge, format_args!("The attachment is over {most_bytes} bytes. {cure}")));
        }
        attachments::put(home, &attachment, &content)
    })
    .await
}

fn read_attachment(ask: &Ask) -> Result<Attachment> {
    let Labels { filename, mime_type, created_at } = ask.query()?;
    if filename.len() + mime_type.len() > MOST_NAME_BYTES {
        return Err(Error::invalid(format_args!("filename and mimeType may have {MOST_NAME_BYTES} bytes together.")));
    }
    let fields = [
        ("id", Value::Text(ask.id("attachment", ATTACHMENT_ID)?)),
        ("filename", Value::Text(filename)),
        ("mimeType", Value::Text(mime_type)),
        ("createdAt", Value::Number(created_at as f64)),
        ("size", Value::Number(ask.body.len() as f64)),
    ];
    Attachment::read(Input::options(Value::record(fields)))
}

/// An attachment's content. The header Tenantbox-Attachment has the rest, as percent-encoded JSON.
#[utoipa::path(get, context_path = TENANT, path = "/attachments/{attachment}",
    responses((status = 200, body = Binary, content_type = "application/octet-stream"))
)]
async fn get_attachment(mut ask: Ask) -> Answer {
    let id = ask.id("attachment", ATTACHMENT_ID)?;
    let find = move |home: &Home| {
        let missing = || Error::new(Code::NotFound, "This tenant has no such attachment. List them to check the id.");
        let (attachment, content) = attachments::get(home, &id)?.ok_or_else(missing)?;
        Ok(Payload::content(content).with_header("tenantbox-attachment", &attachment))
    };
    let home = ask.home().await?;
    ask.read(move |reply| home.run(reply.with(|payload| payload), find)).await
}

/// Deletes an attachment, if it exists.
#[utoipa::path(delete, context_path = TENANT, path = "/attachments/{attachment}")]
async fn delete_attachment(ask: Ask) -> Answer {
    let id = ask.id("attachment", ATTACHMENT_ID)?;
    ask.change_home(move |home| attachments::delete(home, &id)).await
}
