//! The Node.js addon: homes, sessions, and the guard, redaction and audit on the path of every call.
