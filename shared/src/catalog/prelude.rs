//! What nearly every operation's file needs.

pub(crate) use const_format::formatcp;
pub(crate) use http::Method;
pub(crate) use schemars::JsonSchema;
pub(crate) use serde::{Deserialize, Serialize};
pub(crate) use serde_with::skip_serializing_none;

pub(crate) use super::Toolset::{Main, Shrimp, TaskDriver, TaskFlow, Worker};
pub(crate) use super::{Call, Effect, Operation, Page, SCOPE, Spec};
pub(crate) use crate::access::Role;
pub(crate) use crate::activity::{EventKind, NewEvent};
pub(crate) use crate::db::{Json, Statement};
pub(crate) use crate::{Code, Error, Result, Timestamp};
