//! What a failed command tells people and scripts.

use std::io::ErrorKind;
use std::process::ExitCode;

use taskyard_core::{Code, Error};

use crate::terminal::printable;

/// `EX_TEMPFAIL`. A command under `taskyard work` that passes it on defers its task.
pub const TRY_LATER: u8 = 75;

/// A signal ended a command that had more to do.
#[derive(Debug, thiserror::Error)]
#[error("Interrupted.")]
pub struct Interrupted;

/// The cause is in the log already.
#[derive(Debug, thiserror::Error)]
#[error("See the log.")]
pub struct Logged;

/// `project_argument` is what the command calls the argument that tools call `projectId`.
pub fn report(error: &anyhow::Error, as_json: bool, project_argument: &str) -> ExitCode {
    // Whoever reads our output, such as `head`, has seen enough.
    if error.downcast_ref::<std::io::Error>().is_some_and(|cause| cause.kind() == ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    if error.is::<Logged>() {
        return ExitCode::FAILURE;
    }
    let refusal = error.downcast_ref::<Error>();
    match refusal.filter(|_| as_json) {
        Some(refusal) => eprintln!("{}", serde_json::json!({ "error": refusal })),
        None => {
            let mut words = format!("{error:#}");
            if refusal.is_some_and(|refusal| refusal.details.contains_key("projects")) {
                words = words.replace("projectId", project_argument);
            }
            eprintln!("error: {}", printable(&words));
        }
    }
    let other = if error.is::<Interrupted>() { 130 } else { 1 };
    refusal.map_or(other, |refusal| status(refusal.code)).into()
}

fn status(code: Code) -> u8 {
    match code {
        Code::ExecutionFailed => 1,
        Code::InvalidParams | Code::TooLarge => 2,
        Code::NotFound | Code::ProjectNotFound | Code::TaskNotFound => 3,
        Code::Unauthenticated | Code::PermissionDenied => 4,
        Code::LeaseLost
        | Code::InvalidTransition
        | Code::DependencyConflict
        | Code::DuplicateTask
        | Code::Conflict => 5,
        Code::NoTasksAvailable => 6,
        Code::RateLimited | Code::Unavailable => TRY_LATER,
    }
}
