//! What admins do with clients.

use super::{Client, Proof, Source, display_name};
use crate::catalog::prelude::*;
use crate::oauth::redirect;

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ClientRecord {
    #[serde(default, skip_serializing)]
    #[schemars(skip)]
    row: i64,
    pub client_id: String,
    pub name: String,
    pub source: Source,
    pub redirect_uris: Vec<String>,
}

const COLUMNS: &str = "id AS row, client_id AS clientId, name, source, redirect_uris AS redirectUris";

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ClientReply {
    client: ClientRecord,
    /// A new confidential client's. Absent from the answer to a repeated requestId.
    client_secret: Option<String>,
}

/// Register an OAuth client that cannot register itself, or whose metadata document is out of reach.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CreateClient {
    /// What the consent page calls it
    name: String,
    redirect_uris: Vec<String>,
    /// Made up if left out. Give a metadata document's URL to stand in for it
    #[schemars(length(max = 512))]
    client_id: Option<String>,
    /// Give it a secret, shown only this once
    #[serde(default)]
    confidential: bool,
}

impl Operation for CreateClient {
    const SPEC: Spec =
        Spec::new("create_client", Effect::Create, Role::Admin, (Method::POST, "/clients")).server_wide();
    type Output = ClientReply;

    async fn run(&self, call: &Call) -> Result<ClientReply> {
        redirect::check_all(&self.redirect_uris).map_err(Error::invalid)?;
        let (proof, client_secret) = Proof::new(&call.app, self.confidential);
        let client = Client {
            client_id: self.client_id.clone().unwrap_or_else(|| call.app.new_uuid()),
            source: Source::Admin,
            name: display_name(Some(&self.name)),
            redirect_uris: self.redirect_uris.clone(),
            proof,
            stale_at: None,
        };
        let stored = Client::stored(&call.app, &client.client_id).await?;
        if stored.is_some_and(|stored| stored.source != Source::Document) {
            return Err(
                Code::Conflict.because("A client has that clientId. Remove it with delete_client first.")
            );
        }
        let taken =
            call.sql("INSERT INTO stale SELECT 1 FROM clients WHERE client_id = :id AND source = 'admin'");
        let event = NewEvent::new(EventKind::ClientCreated).with("clientId", &client.client_id);
        let mut statements = vec![taken.bind(":id", &client.client_id), event.log(call, None)];
        statements.extend(client.store(&call.app));
        let Client { client_id, name, source, redirect_uris, .. } = client;
        let client = ClientRecord { row: 0, client_id, name, source, redirect_uris };
        Ok(ClientReply {
            client_secret,
            ..call.create_known(statements, ClientReply { client, client_secret: None }).await?
        })
    }
}

/// List the OAuth clients that an admin registered or a person approved.
#[derive(Deserialize, JsonSchema)]
pub struct ListClients {
    #[serde(flatten)]
    page: Page,
}

#[skip_serializing_none]
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ClientList {
    pub clients: Vec<ClientRecord>,
    pub next_cursor: Option<String>,
}

impl Operation for ListClients {
    const SPEC: Spec =
        Spec::new("list_clients", Effect::Read, Role::Admin, (Method::GET, "/clients")).server_wide();
    type Output = ClientList;

    async fn run(&self, call: &Call) -> Result<ClientList> {
        let list = call.sql(formatcp!(
            "SELECT {COLUMNS} FROM clients WHERE expires_at IS NULL AND id > coalesce(:after, 0)
             ORDER BY id LIMIT :limit OFFSET :offset"
        ));
        let [found] = call.read([self.page.bind(list)?]).await?;
        let mut clients = found.all::<ClientRecord>()?;
        let next_cursor = self.page.cut(&mut clients, |client| client.row);
        Ok(ClientList { clients, next_cursor })
    }
}

/// Remove an OAuth client, and revoke every grant that it holds.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct DeleteClient {
    client_id: String,
}

impl Operation for DeleteClient {
    const SPEC: Spec =
        Spec::new("delete_client", Effect::Destroy, Role::Admin, (Method::DELETE, "/clients/{clientId}"))
            .server_wide();
    type Output = ClientReply;

    async fn run(&self, call: &Call) -> Result<ClientReply> {
        let sql = |text| call.sql(text).bind(":id", &self.client_id);
        let [found] =
            call.read([sql(formatcp!("SELECT {COLUMNS} FROM clients WHERE client_id = :id"))]).await?;
        let client = (found.first()?)
            .ok_or_else(|| Code::NotFound.because("There is no such client. list_clients shows them all."))?;
        call.write([
            sql("DELETE FROM credentials WHERE kind = 'grant' AND client = :id"),
            sql("DELETE FROM clients WHERE client_id = :id"),
            NewEvent::new(EventKind::ClientDeleted).with("clientId", &self.client_id).log(call, None),
        ])
        .await?;
        call.app.access.forget_callers();
        Ok(ClientReply { client, client_secret: None })
    }
}
