//! Questions about the caller and the server as a whole.

mod health;
mod stats;
mod whoami;

pub use health::HealthCheck;
pub use stats::GetServerStats;
pub use whoami::Whoami;

use crate::catalog::Entry;

pub(crate) static OPERATIONS: [Entry; 3] =
    [Entry::of::<Whoami>(), Entry::of::<HealthCheck>(), Entry::of::<GetServerStats>()];
