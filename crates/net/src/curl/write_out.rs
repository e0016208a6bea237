//! `-w`.

use std::time::Duration;

use bstr::ByteSlice;
use serde_json::{Map, Value, json};
use tenantbox_command::{Context, Result, Status};

use super::transfer::Progress;

/// One finished transfer.
pub struct Summary<'a> {
    pub url: &'a [u8],
    pub index: usize,
    pub progress: &'a Progress,
    pub failure: Option<&'a (Status, String)>,
}

impl Summary<'_> {
    pub fn write(&self, context: &mut Context, mut format: &[u8]) -> Result<()> {
        let variables = self.variables();
        let mut is_to_stderr = false;
        while !format.is_empty() {
            context.budget.poll()?;
            let (piece, rest) = next_piece(format);
            format = rest;
            let text = match piece {
                Piece::Text(text) => text.to_vec(),
                Piece::Header(name) => self.header(&name.to_str_lossy()).unwrap_or_default().to_vec(),
                Piece::Variable(stream @ (b"stdout" | b"stderr")) => {
                    is_to_stderr = stream == b"stderr";
                    continue;
                }
                Piece::Variable(b"onerror") if self.failure.is_none() => break,
                Piece::Variable(b"onerror") => continue,
                Piece::Variable(b"json") => variables.to_string().into_bytes(),
                Piece::Variable(b"header_json") => self.headers_as_json().into_bytes(),
                Piece::Variable(name) => match variables.get(&*name.to_str_lossy()) {
                    Some(value) => show(name, value).into_bytes(),
                    None => {
                        context.warn(format_args!("unknown --write-out variable: '{}'", name.as_bstr()));
                        continue;
                    }
                },
            };
            if is_to_stderr { context.write_stderr(&text) } else { context.stdout.write(&text)? }
        }
        Ok(())
    }

    fn header(&self, name: &str) -> Option<&[u8]> {
        self.progress.response.as_ref()?.headers.get(name)
    }

    fn headers_as_json(&self) -> String {
        let mut names = Map::new();
        for (name, value) in self.progress.response.iter().flat_map(|response| response.headers.iter()) {
            if let Value::Array(values) = names.entry(name.to_ascii_lowercase()).or_insert_with(|| json!([])) {
                values.push(value.to_str_lossy().into());
            }
        }
        Value::Object(names).to_string()
    }

    fn variables(&self) -> Value {
        let progress = self.progress;
        let (request, response) = (progress.request.as_ref(), progress.response.as_ref());
        let status = response.map_or(0, |response| response.status);
        let peer = response.and_then(|response| response.peer);
        let location = response.and_then(|response| response.location());
        let redirect =
            request.zip(location).and_then(|(request, location)| request.url.join(&location.to_str_lossy()).ok());
        let sent = request.and_then(|request| request.body.as_ref()).map_or(0, |body| body.len() as u64);
        let total = progress.started.elapsed();
        let seconds = |time: Duration| time.as_micros() as f64 / 1e6;
        let speed = |bytes: u64| (bytes as f64 / total.as_secs_f64()) as u64;
        json!({
            "content_type": self.header("Content-Type").map(|value| value.to_str_lossy()),
            "errormsg": self.failure.map(|(_, message)| message),
            "exitcode": self.failure.map_or(0, |(status, _)| *status),
            "filename_effective": progress.file.as_ref().map(|path| path.to_str_lossy()),
            "http_code": status,
            "http_version": response.map_or("0", |response| response.version),
            "method": request.map(|request| &request.method),
            "num_headers": response.map_or(0, |response| response.headers.iter().count()),
            "num_redirects": progress.redirects,
            "redirect_url": redirect.map(String::from),
            "remote_ip": peer.map(|peer| peer.ip().to_string()),
            "remote_port": peer.map_or(0, |peer| peer.port()),
            "response_code": status,
            "scheme": request.map(|request| request.url.scheme().to_ascii_uppercase()),
            "size_download": progress.body_bytes,
            "size_header": progress.header_bytes,
            "size_upload": sent,
            "speed_download": speed(progress.body_bytes),
            "speed_upload": speed(sent),
            "time_redirect": seconds(progress.time_in_redirects),
            "time_starttransfer": seconds(progress.time_to_response),
            "time_total": seconds(total),
            "url": self.url.to_str_lossy(),
            "url_effective": request.map_or_else(|| self.url.to_str_lossy(), |request| request.url.as_str().into()),
            "urlnum": self.index,
        })
    }
}

fn show(name: &[u8], value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        _ if name.starts_with(b"time_") => format!("{:.6}", value.as_f64().unwrap_or_default()),
        _ if name.ends_with(b"_code") => format!("{:03}", value.as_u64().unwrap_or_default()),
        _ => value.to_string(),
    }
}

enum Piece<'a> {
    Text(&'a [u8]),
    Variable(&'a [u8]),
    Header(&'a [u8]),
}

fn next_piece(format: &[u8]) -> (Piece<'_>, &[u8]) {
    let between = |open: &str| format.strip_prefix(open.as_bytes()).map(|inside| inside.split_once_str("}"));
    match (between("%{"), between("%header{"), format) {
        (Some(Some((name, rest))), ..) => (Piece::Variable(name), rest),
        (_, Some(Some((name, rest))), _) => (Piece::Header(name), rest),
        (Some(None), ..) | (_, Some(None), _) => (Piece::Text(format), b""),
        (.., [b'%', b'%', rest @ ..]) => (Piece::Text(b"%"), rest),
        (.., [b'\\', b'n', rest @ ..]) => (Piece::Text(b"\n"), rest),
        (.., [b'\\', b'r', rest @ ..]) => (Piece::Text(b"\r"), rest),
        (.., [b'\\', b't', rest @ ..]) => (Piece::Text(b"\t"), rest),
        _ => {
            let plain = format.iter().skip(1).take_while(|byte| !b"%\\".contains(byte)).count();
            let (text, rest) = format.split_at(format.len().min(plain + 1));
            (Piece::Text(text), rest)
        }
    }
}
