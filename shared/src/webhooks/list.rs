use super::webhook::{self, AS_JSON, OneWebhook, Webhook, WebhookId};
use crate::catalog::prelude::*;

/// List the webhooks, without their secrets.
#[derive(Deserialize, JsonSchema)]
pub struct ListWebhooks {
    #[serde(flatten)]
    page: Page,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct WebhookList {
    pub webhooks: Vec<Webhook>,
    pub next_cursor: Option<String>,
}

impl Operation for ListWebhooks {
    const SPEC: Spec = webhook::spec("list_webhooks", Effect::Read, (Method::GET, "/webhooks"));
    type Output = WebhookList;

    async fn run(&self, call: &Call) -> Result<WebhookList> {
        let select = call.sql(formatcp!(
            "SELECT {AS_JSON} FROM webhooks w WHERE id > coalesce(:after, 0) ORDER BY id LIMIT :limit OFFSET :offset"
        ));
        let [rows] = call.read([self.page.bind(select)?]).await?;
        let mut webhooks: Vec<Webhook> = rows.column()?;
        let next_cursor = self.page.cut(&mut webhooks, |webhook| webhook.id);
        Ok(WebhookList { webhooks, next_cursor })
    }
}

/// Get one webhook, without its secret.
#[derive(Deserialize, JsonSchema)]
pub struct GetWebhook {
    id: WebhookId,
}

impl Operation for GetWebhook {
    const SPEC: Spec = webhook::spec("get_webhook", Effect::Read, (Method::GET, "/webhooks/{id}"));
    type Output = OneWebhook;

    async fn run(&self, call: &Call) -> Result<OneWebhook> {
        let [found] = call.read([self.id.select()]).await?;
        Ok(OneWebhook { webhook: self.id.found(&found)? })
    }
}
