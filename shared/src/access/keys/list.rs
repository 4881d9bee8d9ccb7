use crate::access::actors::Actor;
use crate::access::credential::{Credential, JSON, TABLES};
use crate::catalog::prelude::*;

/// List keys and their limits, without their secrets.
#[derive(Default, Deserialize, JsonSchema)]
pub struct ListKeys {
    /// Only this actor's
    #[schemars(extend("x-aliases" = ["actor"]))]
    pub(super) name: Option<String>,
    #[serde(flatten)]
    pub(super) page: Page,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct KeyList {
    pub keys: Vec<Credential>,
    pub next_cursor: Option<String>,
}

impl Operation for ListKeys {
    const SPEC: Spec =
        Spec::new("list_keys", Effect::Read, Role::Admin, (Method::GET, "/keys")).server_wide();
    type Output = KeyList;

    async fn run(&self, call: &Call) -> Result<KeyList> {
        let holder = match &self.name {
            Some(name) => Some(Actor::named(call, name).await?.id),
            None => None,
        };
        let list = call.sql(formatcp!(
            "SELECT {JSON} FROM {TABLES}
             WHERE t.kind IN ('key', 'admin_key') AND coalesce(a.id = :holder, 1) AND t.id > coalesce(:after, 0)
             ORDER BY t.id LIMIT :limit OFFSET :offset"
        ));
        let [found] = call.read([self.page.bind(list.bind(":holder", holder))?]).await?;
        let mut keys = found.column::<Credential>()?;
        let next_cursor = self.page.cut(&mut keys, |key| key.id);
        Ok(KeyList { keys, next_cursor })
    }
}
