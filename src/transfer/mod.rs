//! Moves files between a volume and the host: backup, export and import.
