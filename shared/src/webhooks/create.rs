use super::signature::Secret;
use super::webhook::{self, AS_JSON, OneWebhook, Webhook};
use crate::catalog::prelude::*;

/// Post later events to a URL, signed to the Standard Webhooks specification.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CreateWebhook {
    #[schemars(length(max = 2000))]
    url: String,
    /// The kinds to send; leave out for all
    #[schemars(length(max = 100))]
    events: Option<Vec<EventKind>>,
    /// Leave out to have one made
    #[schemars(length(max = 200))]
    secret: Option<String>,
    /// Send only this project's events
    project_id: Option<String>,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
pub struct CreatedWebhook {
    webhook: Webhook,
    /// The signing secret as Standard Webhooks libraries take it. Shown once, and not to a repeated request
    secret: Option<String>,
}

impl Operation for CreateWebhook {
    const SPEC: Spec = webhook::spec("create_webhook", Effect::Create, (Method::POST, "/webhooks"));
    type Output = CreatedWebhook;

    async fn run(&self, call: &Call) -> Result<CreatedWebhook> {
        let url = webhook::receiver(&self.url, &call.app.settings)?;
        let secret = match &self.secret {
            Some(text) => text.parse()?,
            None => Secret::from(call.app.random()),
        };
        let project = call.named_project(self.project_id.as_deref()).await?;
        let insert = call
            .sql(
                "INSERT INTO webhooks (project, cursor, created_at, updated_at, events, url, secret)
                 VALUES (:project, (SELECT max(id) FROM events), :now, :now, :events, :url, :secret)",
            )
            .bind(":project", project.map(|project| project.id))
            .bind_json(":events", &self.events)
            .bind(":url", url.as_str())
            .bind(":secret", secret.to_string());
        // The rest of a receiver's URL is often a secret itself.
        let event = NewEvent::new(EventKind::WebhookCreated).with("host", url.host_str()).log(call, None);
        let answer = call.sql(formatcp!(
            "SELECT json_object('webhook', {AS_JSON}) FROM webhooks w ORDER BY id DESC LIMIT 1"
        ));
        let OneWebhook { webhook } = call.create(vec![event, insert], answer).await?;
        call.app.webhooks.expect_work(call.now());
        Ok(CreatedWebhook { webhook, secret: Some(secret.to_string()) })
    }
}
