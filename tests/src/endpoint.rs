//! Where a server answers, whatever runs there.

use std::collections::BTreeMap;

use crate::{Client, Project, Script};

pub const ADMIN_KEY: &str = "the-admin-key-of-the-test-suite-0123456789";

#[derive(Clone, Debug)]
pub struct Endpoint {
    address: String,
}

impl Endpoint {
    pub fn at(address: &str) -> Self {
        Self { address: address.into() }
    }

    /// Such as `127.0.0.1:41234`.
    pub fn address(&self) -> &str {
        &self.address
    }

    /// `url("")` is the origin.
    pub fn url(&self, path: &str) -> String {
        format!("http://{}{path}", self.address)
    }

    /// An MCP client of `/mcp/all`.
    pub fn client(&self, key: &str) -> Client {
        Client::new(self.clone(), key)
    }

    pub fn admin(&self) -> Client {
        self.client(ADMIN_KEY)
    }

    /// A new project with a name of its own.
    pub async fn project(&self) -> Project {
        Project::on(self, serde_json::json!({})).await
    }

    /// A `.js`, `.mjs` or `.py` file of the checkout, given `TASKYARD_URL` and `TASKYARD_API_KEY`.
    pub fn script(&self, path: &str) -> Script {
        Script::new(path).env("TASKYARD_URL", self.url("")).env("TASKYARD_API_KEY", ADMIN_KEY)
    }
}

pub(crate) fn settings_with(given: &[(&str, &str)]) -> BTreeMap<String, String> {
    let defaults = [("TASKYARD_ADMIN_KEY", ADMIN_KEY), ("TASKYARD_RATE_LIMIT", "off")];
    defaults.iter().chain(given).map(|&(name, value)| (name.into(), value.into())).collect()
}
