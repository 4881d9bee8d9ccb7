//! Discovery: what a client learns from the bare URL.

use axum::{Extension, Json};
use http::Uri;
use serde_json::{Value, json};

use crate::access::{RESOURCE_METADATA, Role, toolset_at};
use crate::{Code, Result, Site};

/// RFC 8414.
pub async fn authorization_server(Extension(site): Extension<Site>) -> Json<Value> {
    let methods = ["none", "client_secret_basic", "client_secret_post", "private_key_jwt"];
    let algorithms = ["RS256", "PS256", "ES256"];
    let scopes: Vec<_> = Role::ALL.iter().map(|role| role.as_str()).chain(["offline_access"]).collect();
    Json(json!({
        "issuer": site.as_str(),
        "authorization_endpoint": site.url("/authorize"),
        "token_endpoint": site.url("/token"),
        "registration_endpoint": site.url("/register"),
        "revocation_endpoint": site.url("/revoke"),
        "scopes_supported": scopes,
        "response_types_supported": ["code"],
        "response_modes_supported": ["query"],
        "grant_types_supported": ["authorization_code", "refresh_token", "client_credentials"],
        "code_challenge_methods_supported": ["S256"],
        "token_endpoint_auth_methods_supported": methods,
        "token_endpoint_auth_signing_alg_values_supported": algorithms,
        "revocation_endpoint_auth_methods_supported": methods,
        "revocation_endpoint_auth_signing_alg_values_supported": algorithms,
        "client_id_metadata_document_supported": true,
        "authorization_response_iss_parameter_supported": true,
    }))
}

/// RFC 9728. Strict clients compare `resource` with the URL that they called, query and all.
pub async fn protected_resource(Extension(site): Extension<Site>, uri: Uri) -> Result<Json<Value>> {
    let path = uri.path().strip_prefix(RESOURCE_METADATA).unwrap_or_default();
    if !path.is_empty() && toolset_at(path).is_none() {
        return Err(Code::NotFound.because("No MCP endpoint is at that path."));
    }
    let query = uri.query().map(|query| format!("?{query}")).unwrap_or_default();
    Ok(Json(json!({
        "resource": site.url(format_args!("{path}{query}")),
        "resource_name": "Taskyard",
        "authorization_servers": [site.as_str()],
        // Clients ask for all that is listed here, and hardly any needs `admin`.
        "scopes_supported": [Role::ReadOnly, Role::Worker, Role::Member],
        "bearer_methods_supported": ["header"],
    })))
}
