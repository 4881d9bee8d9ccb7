//! Browser sessions: starting, recognising and ending them.

use http::request::Parts;
use serde::Deserialize;

use super::actors::{add_identities, name_from};
use super::authenticate::by_session;
use super::credential::{Kind, NewCredential, must_prove};
use super::identity::Identity;
use super::secret::{Purpose, Secret};
use super::{ActorKind, Caller, cookies, lookup, no_auth};
use crate::activity::{EventKind, NewEvent};
use crate::db::{Mode, Statement, sql};
use crate::{App, Code, Error, Result};

/// The person at the browser. It does not check where the request came from: `authenticate` does.
pub async fn person(app: &App, request: &Parts) -> Result<Option<Caller>> {
    let bearer = match cookies::SESSION.read(request) {
        _ if app.settings.access.no_auth => no_auth::local_bearer(app, request).await,
        Some(secret) => by_session(app, &secret).await,
        None => return Ok(None),
    };
    match bearer.and_then(|bearer| bearer.unexpired(app.now())) {
        Err(error) if error.code == Code::Unauthenticated => Ok(None),
        outcome => outcome.map(Some),
    }
}

/// The person whom a sign-in link or a key belongs to.
pub async fn holder(app: &App, secret: &str, purpose: Purpose) -> Result<Caller> {
    let holder = lookup::holder(app, secret, purpose).await?.ok_or_else(|| unknown(purpose))?;
    if holder.kind != ActorKind::Human {
        return Err(Code::PermissionDenied.because("That key is an agent's. Only people sign in here."));
    }
    Ok(holder)
}

/// Spends a link, and returns the session's secret.
pub async fn start_with_link(app: &App, link: &str) -> Result<String> {
    let holder = holder(app, link, Purpose::Link).await?;
    let spend = sql("DELETE FROM credentials WHERE id = :id").bind(":id", holder.credential);
    let started =
        start(app, NewCredential::new(Kind::Session, &holder.name), "link", vec![must_prove(link), spend])
            .await;
    started.map_err(|error| if error.is_stale() { unknown(Purpose::Link) } else { error })
}

/// Returns the secret of a session that has the key's limits, and ends with the key.
pub async fn start_with_key(app: &App, key: &str) -> Result<String> {
    let holder = holder(app, key, Purpose::Key).await?;
    let session =
        NewCredential { parent: holder.credential, ..NewCredential::new(Kind::Session, &holder.name) };
    start(app, session, "key", vec![must_prove(key)]).await
}

/// Someone whom an upstream provider vouches for.
pub struct Account {
    /// The subject first, then each verified address.
    pub identities: Vec<Identity>,
    pub login: String,
}

/// Admits an account that is invited or on the allow list, and returns the session's secret.
pub async fn start_with_account(app: &App, account: &Account) -> Result<String> {
    #[derive(Deserialize)]
    struct Known {
        name: String,
        welcome: bool,
    }
    let login = name_from(&account.login, "user");
    let known = sql("SELECT a.name, a.active AND a.kind = 'human' AS welcome
                     FROM json_each(:identities) j JOIN identities i ON i.identity = j.value
                     JOIN actors a ON a.id = i.actor ORDER BY j.key LIMIT 1");
    let namesakes =
        sql("SELECT lower(name) FROM actors WHERE name LIKE :login || '%'").bind(":login", &login);
    let [known, namesakes] =
        app.read([known.bind_json(":identities", &account.identities), namesakes]).await?;
    let (name, first) = match known.first()? {
        Some(Known { name, welcome: true }) => (name, Vec::new()),
        Some(Known { name, .. }) => {
            return Err(Code::PermissionDenied.because(format!("{name} is not an active person here.")));
        }
        None => {
            let name = free_name(login, &namesakes.column()?);
            let statements = enrol(app, &name, account)?;
            (name, statements)
        }
    };
    start(app, NewCredential::new(Kind::Session, &name), "upstream", first).await
}

fn free_name(wanted: String, taken: &[String]) -> String {
    let numbered = (2..).map(|number| format!("{wanted}-{number}"));
    [wanted.clone()].into_iter().chain(numbered).find(|name| !taken.contains(name)).unwrap_or_default()
}

fn enrol(app: &App, name: &str, account: &Account) -> Result<Vec<Statement>> {
    let settings = &app.settings.access;
    if !account
        .identities
        .iter()
        .any(|identity| settings.allow_list.iter().any(|entry| entry.admits(identity)))
    {
        let identities = crate::text::list(account.identities.iter().map(Identity::as_str));
        return Err(Code::PermissionDenied
            .because(format!("This account is not invited. Ask an admin to add one of: {identities}.")));
    }
    let role = settings.allow_list_role;
    let insert =
        sql("INSERT INTO actors (name, kind, role, created_at) VALUES (:name, 'human', :role, :now)");
    let created = NewEvent::new(EventKind::ActorCreated).with("name", name).with("type", ActorKind::Human);
    Ok(vec![
        insert.bind(":name", name).bind(":role", role).bind(":now", app.now()),
        add_identities(name, &account.identities),
        log(app, name, &created.with("role", role)),
    ])
}

async fn start(
    app: &App,
    session: NewCredential<'_>,
    way: &str,
    mut statements: Vec<Statement>,
) -> Result<String> {
    let secret = Secret::new(app, Purpose::Session).until(app.now() + cookies::SESSION.life);
    statements.extend(session.store(app, &secret));
    statements.push(log(app, session.actor, &NewEvent::new(EventKind::SignedIn).with("with", way)));
    app.run(Mode::Write, statements).await?;
    app.ports.wakeups.notify();
    Ok(secret.text)
}

pub async fn end(app: &App, person: &Caller) -> Result<()> {
    let delete = sql("DELETE FROM credentials WHERE id = :id AND kind = 'session'");
    app.write([delete.bind(":id", person.credential)]).await?;
    app.access.forget_callers();
    Ok(())
}

fn log(app: &App, name: &str, event: &NewEvent) -> Statement {
    let insert = sql(
        "INSERT INTO events (at, kind, actor, data) SELECT :now, :kind, id, :data FROM actors WHERE name = :name",
    );
    event.bind(insert).bind(":now", app.now()).bind(":name", name)
}

fn unknown(purpose: Purpose) -> Error {
    Code::Unauthenticated.because(match purpose {
        Purpose::Link => "This link has expired or was already used. Ask an admin for a new one.",
        _ => "That key is unknown, or has expired or been revoked.",
    })
}
