//! Every action is a POST of a form, whose reply may say that it failed whatever its status is.

use jiff::Timestamp;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tenantbox_machine::random_name;

use crate::http::{Api, Cause, Failure, Outcome, Repeat, retry};

const VERSION: &str = "2025-05-06";

/// Words in a failure's code, and the status that they mean.
const MEANINGS: [(&[&str], u16); 3] = [
    (&["apikey", "api_key", "unauthorized", "authorization", "authentication", "not_login", "forbidden"], 401),
    (&["throttling"], 429),
    (&["notfound"], 404),
];

#[derive(Clone)]
pub struct Rpc {
    pub api: Api,
    pub key: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Reply {
    success: Option<bool>,
    code: Option<String>,
    message: Option<String>,
    http_status_code: Option<u16>,
    #[serde(default)]
    data: Value,
}

impl Rpc {
    pub async fn call<T: DeserializeOwned>(&self, action: &str, fields: &[(&str, &str)], repeat: Repeat) -> Outcome<T> {
        let data = retry(repeat, || async { self.attempt(action, fields).await.map_err(by_its_code) }).await?;
        serde_json::from_value(data).map_err(|_| Failure::malformed("it is not the expected JSON"))
    }

    async fn attempt(&self, action: &str, fields: &[(&str, &str)]) -> Outcome<Value> {
        let authorization = format!("Bearer {}", self.key);
        let form = [&[("Authorization", authorization.as_str())], fields].concat();
        let call = (self.api.post(&[]).query("Action", action).query("Version", VERSION).query("Format", "json"))
            .query("Timestamp", &format!("{:.0}", Timestamp::now()))
            .query("SignatureNonce", &nonce()?)
            .with(|request| request.header("x-acs-action", action).header("x-acs-version", VERSION).form(&form));
        let Reply { success, code, message, http_status_code, data } = call.try_reply().await?;
        if success != Some(false) && data["Success"] != false {
            return Ok(data);
        }
        let message = data["ErrMsg"].as_str().or(message.as_deref()).unwrap_or_default();
        let cause = Cause::Status(http_status_code.filter(|&status| status >= 400).unwrap_or(400));
        Err(self.api.failure(cause, &format!("{}: {message}", code.unwrap_or_default())))
    }
}

pub fn nonce() -> Outcome<String> {
    random_name().map_err(|error| Failure::new(Cause::Unsent, error.message))
}

/// Most failures have the status 400.
fn by_its_code(failure: Failure) -> Failure {
    let code = failure.detail.split(':').next().unwrap_or_default().to_lowercase();
    let meaning = MEANINGS.iter().find(|(words, _)| words.iter().any(|word| code.contains(word)));
    match (failure.cause, meaning) {
        (Cause::Status(400..500), Some(&(_, status))) => Failure { cause: Cause::Status(status), ..failure },
        _ => failure,
    }
}
