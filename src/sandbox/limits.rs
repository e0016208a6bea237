//! The `limits` option.

use serde::Serialize;

use crate::error::Result;
use crate::input::Input;

const MIB: u64 = 1 << 20;
const DEFAULT_MEMORY_BYTES: u64 = 512 * MIB;
/// What is read has to fit in a JavaScript string.
pub const MOST_TEXT_BYTES: u64 = 256 * MIB;

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Limits {
    pub timeout_ms: u64,
    pub max_timeout_ms: u64,
    pub memory_bytes: u64,
    pub output_bytes: u64,
    pub volume_bytes: u64,
    pub read_file_bytes: u64,
    pub write_file_bytes: u64,
    pub request_timeout_ms: u64,
    pub request_bytes: u64,
    pub response_bytes: u64,
    pub idle_ms: u64,
    pub attachment_bytes: u64,
    pub sub_agent_timeout_ms: u64,
}

impl Limits {
    /// For the variables and functions that a session keeps between calls.
    pub fn session_bytes(&self) -> u64 {
        self.memory_bytes / 2
    }

    pub fn has_own_memory(&self) -> bool {
        self.memory_bytes != DEFAULT_MEMORY_BYTES
    }

    pub fn read(limits: Input) -> Result<Self> {
        let [
            timeout,
            max_timeout,
            memory,
            output,
            volume,
            read_file,
            write_file,
            request_timeout,
            request,
            response,
            idle,
            attachment,
            sub_agent_timeout,
        ] = limits.fields([
            "timeoutMs",
            "maxTimeoutMs",
            "memoryBytes",
            "outputBytes",
            "volumeBytes",
            "readFileBytes",
            "writeFileBytes",
            "requestTimeoutMs",
            "requestBytes",
            "responseBytes",
            "idleMs",
            "attachmentBytes",
            "subAgentTimeoutMs",
        ])?;
        let or = |limit: Input, default: u64| limit.optional(Input::positive).map(|limit| limit.unwrap_or(default));
        Ok(Self {
            timeout_ms: or(timeout, 30_000)?,
            max_timeout_ms: or(max_timeout, 300_000)?,
            memory_bytes: or(memory, DEFAULT_MEMORY_BYTES)?,
            output_bytes: or(output, MIB)?.min(MOST_TEXT_BYTES),
            volume_bytes: or(volume, 1024 * MIB)?,
            read_file_bytes: or(read_file, MIB)?.min(MOST_TEXT_BYTES),
            write_file_bytes: or(write_file, 10 * MIB)?,
            request_timeout_ms: or(request_timeout, 120_000)?,
            request_bytes: or(request, 32 * MIB)?,
            response_bytes: or(response, 100 * MIB)?,
            idle_ms: or(idle, 30 * 60_000)?,
            attachment_bytes: or(attachment, 100 * MIB)?.min(MOST_TEXT_BYTES),
            sub_agent_timeout_ms: or(sub_agent_timeout, 30 * 60_000)?,
        })
    }
}
