//! Import, export and backups.
