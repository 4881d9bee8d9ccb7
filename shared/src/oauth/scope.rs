//! Scopes are the roles' names.

use crate::access::Role;

/// The highest role that is asked for. Other scopes are dropped, since clients add `openid` and the like.
pub fn requested(scope: Option<&str>) -> Option<Role> {
    scope?.split_whitespace().filter_map(|word| word.parse().ok()).max()
}

/// The role and those below it, for clients that look for each scope that they asked for.
pub fn granted(role: Role) -> String {
    Role::ALL.iter().filter(|each| **each <= role).map(|each| each.as_str()).collect::<Vec<_>>().join(" ")
}
