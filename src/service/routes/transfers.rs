//! Backup, export and import. The file crosses as a parcel, before the transfer or after it.

use std::io;

use axum::body::Body;
use axum::http::header::{CONTENT_LENGTH, CONTENT_TYPE};
use axum::response::IntoResponse;
use futures_util::StreamExt;
use serde::{Deserialize, Serialize};
use tokio::fs::File;
use tokio::io::{AsyncWriteExt, BufWriter};
use tokio_util::io::ReaderStream;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::{Routes, TENANT};
use crate::error::{Code, Error};
use crate::input::{Input, Value};
use crate::service::ask::Ask;
use crate::service::body::Upload;
use crate::service::parcel::Parcel;
use crate::service::refusal::Answer;
use crate::service::schemas::{Binary, Event};
use crate::service::wire::Payload;
use crate::transfer::{self, Summary, Transfer};

const PIECE_BYTES: usize = 256 << 10;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(run_transfer))
        .routes(routes!(upload_parcel))
        .routes(routes!(download_parcel, discard_parcel))
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
enum TransferMethod {
    Backup,
    ExportTar,
    ImportTar,
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct TransferArguments {
    /// The client's name for the file, for the audit and for messages. The service never opens it.
    #[schema(example = "files.tar.gz")]
    host_path: String,
    /// As the library's method takes them.
    #[schema(value_type = Option<Object>)]
    options: Value,
    /// What `importTar` reads.
    parcel: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct Transferred {
    summary: Summary,
    /// What `backup` or `exportTar` has written.
    #[serde(skip_serializing_if = "Option::is_none")]
    parcel: Option<String>,
}

/// Writes a backup or an archive to a new parcel, or imports an archive from one.
#[utoipa::path(post, context_path = TENANT, path = "/transfers/{method}", params(("method" = inline(TransferMethod), Path)),
    request_body = TransferArguments,
    responses((status = 200, content((Transferred = "application/json"), (Event = "application/x-ndjson"))))
)]
async fn run_transfer(mut ask: Ask) -> Answer {
    let (method, TransferArguments { host_path, options, parcel }) =
        (ask.choice::<TransferMethod>("method")?, ask.json()?);
    let is_import = method == TransferMethod::ImportTar;
    if parcel.is_some() != is_import {
        return Err(Error::invalid("importTar needs a parcel, and the other transfers take none.").into());
    }
    let name = Input::new("hostPath", Value::Text(host_path.clone()));
    let transfer = Transfer::read(ask.param("method"), name, Input::options(options))?;
    // With no lease, a backup only reads the file, and does not create the tenant.
    let needs_home = method != TransferMethod::Backup || ask.lease().is_some();
    let home = if needs_home { Some(ask.home().await?) } else { None };
    let (account, location) = (ask.account.clone(), ask.location()?);
    let blank = (!is_import).then(|| account.parcels.create(&ask.service.config.data_dir)).transpose()?;
    ask.run(move |call, reply| {
        // Only now, since a request that was turned away will be sent again.
        let parcel = match blank.map_or_else(|| account.parcels.take(&parcel.unwrap_or_default()), Ok) {
            Ok(parcel) => parcel,
            Err(error) => return reply.send(Err(error)),
        };
        let (file, interrupt, call) = (parcel.path.clone(), call.interrupt.clone(), call.clone());
        let report = Box::new(move |progress| call.tell("progress", progress));
        let reply = reply.with(move |summary| {
            Payload::json(Transferred { summary, parcel: (!is_import).then(|| account.parcels.shelve(parcel)) })
        });
        match home {
            Some(home) => transfer.by_way_of(file, host_path).start(&home, interrupt, report, reply),
            None => transfer::backup_tenant(location, file, interrupt, report, reply),
        }
    })
    .await
}

#[derive(Serialize, ToSchema)]
struct Shelved {
    parcel: String,
}

/// Stores the body as a parcel, for ten minutes.
#[utoipa::path(post, context_path = TENANT, path = "/parcels",
    request_body(content = Binary, content_type = "application/octet-stream"),
    responses((status = 200, body = Shelved))
)]
async fn upload_parcel(mut ask: Ask, body: Body) -> Answer<Payload> {
    let mut upload = Upload::new(body, ask.headers(), ask.service.config.caps.stall);
    let received = receive(&mut ask, &mut upload).await;
    if received.is_err() {
        upload.discard().await;
    }
    Ok(Payload::json(Shelved { parcel: ask.account.parcels.shelve(received?) }))
}

async fn receive(ask: &mut Ask, upload: &mut Upload) -> Answer<Parcel> {
    let (_holds, config) = (ask.hold()?, &ask.service.config);
    let parcel = ask.account.parcels.create(&config.data_dir)?;
    let cap = (config.caps.parcel_bytes, "Send less, or raise caps.parcelBytes in the service's config.");
    let mut file = BufWriter::with_capacity(PIECE_BYTES, File::create(&parcel.path).await.map_err(disk_failed)?);
    while let Some(piece) = upload.next(cap).await? {
        file.write_all(&piece).await.map_err(disk_failed)?;
    }
    file.flush().await.map_err(disk_failed)?;
    Ok(parcel)
}

/// A parcel's content.
#[utoipa::path(get, context_path = TENANT, path = "/parcels/{parcel}",
    responses((status = 200, body = Binary, content_type = "application/octet-stream"))
)]
async fn download_parcel(ask: Ask) -> Answer {
    // It ends a transfer that has begun, so a drain waits for it and does not refuse it.
    let (path, call) = (ask.account.parcels.path(ask.param("parcel"))?, ask.account.count_call()?);
    let file = File::open(path).await.map_err(disk_failed)?;
    let size = file.metadata().await.map_err(disk_failed)?.len();
    let pieces = ReaderStream::with_capacity(file, PIECE_BYTES).inspect(move |_| _ = &call);
    let headers = [(CONTENT_TYPE, "application/octet-stream".into()), (CONTENT_LENGTH, size.to_string())];
    Ok((headers, Body::from_stream(pieces)).into_response())
}

/// Deletes a parcel, if it exists.
#[utoipa::path(delete, context_path = TENANT, path = "/parcels/{parcel}")]
async fn discard_parcel(ask: Ask) -> Payload {
    _ = ask.account.parcels.take(ask.param("parcel"));
    Payload::json(())
}

fn disk_failed(error: io::Error) -> Error {
    let code = match error.kind() {
        io::ErrorKind::NotFound => Code::NotFound,
        io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => Code::QuotaExceeded,
        _ => Code::VolumeCorrupt,
    };
    Error::new(code, format_args!("The service could not use the transfer's file: {error}. Check its disk."))
}
