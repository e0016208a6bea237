//! One file for each maker's protocol.

pub mod agentbay;
pub mod daytona;
pub mod e2b;
pub mod northflank;
pub mod opensandbox;
pub mod together;
pub mod vercel;

/// For the clouds that have no image of their own. It has bash, git and a compiler too.
const DEFAULT_IMAGE: &str = "python:3.12";

/// Its value is the sandbox's name.
const LABEL: &str = "tenantbox";
