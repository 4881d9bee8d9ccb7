//! The settings that decide who gets in.

use crate::Result;
use crate::settings::{Setting, Source, bad};

pub const ADMIN_KEY: Setting =
    Setting::new("TASKYARD_ADMIN_KEY", "The first admin's key, 32 characters or more").secret();

pub const SETTINGS: &[Setting] = &[ADMIN_KEY];

#[derive(Clone)]
pub struct Settings {
    pub admin_key: Option<String>,
}

impl Settings {
    pub(crate) fn read(source: &Source) -> Result<Self> {
        let admin_key = source.text(&ADMIN_KEY);
        if admin_key.as_ref().is_some_and(|key| key.len() < 32) {
            return Err(bad(&ADMIN_KEY, "it must have 32 characters or more"));
        }
        Ok(Self { admin_key })
    }
}
