use super::webhook::{self, WebhookId};
use crate::catalog::prelude::*;
use crate::db::sql;

/// Remove a webhook with its deliveries, pending ones included.
#[derive(Deserialize, JsonSchema)]
pub struct DeleteWebhook {
    id: WebhookId,
}

#[derive(Serialize, JsonSchema)]
pub struct DeletedWebhook {
    deleted: bool,
}

impl Operation for DeleteWebhook {
    const SPEC: Spec = webhook::spec("delete_webhook", Effect::Destroy, (Method::DELETE, "/webhooks/{id}"));
    type Output = DeletedWebhook;

    async fn run(&self, call: &Call) -> Result<DeletedWebhook> {
        let [found] = call.read([self.id.select()]).await?;
        self.id.found(&found)?;
        call.write([
            sql("DELETE FROM deliveries WHERE webhook = :id").bind(":id", self.id),
            sql("DELETE FROM webhooks WHERE id = :id").bind(":id", self.id),
            NewEvent::new(EventKind::WebhookDeleted).with("webhook", self.id).log(call, None),
        ])
        .await?;
        Ok(DeletedWebhook { deleted: true })
    }
}
