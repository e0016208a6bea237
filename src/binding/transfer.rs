//! A home's methods for backup, export and import.
