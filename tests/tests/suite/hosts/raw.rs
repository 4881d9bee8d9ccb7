//! Requests written by hand, for tests that need the connection itself.

use taskyard_tests::{ADMIN_KEY, Value, json};

/// `headers` is whole lines.
pub fn mcp_head(body_length: usize, headers: &str) -> String {
    format!(
        "POST /mcp HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {ADMIN_KEY}\r\n{headers}\
         Content-Type: application/json\r\nContent-Length: {body_length}\r\n\r\n"
    )
}

pub fn tool_call(tool: &str, arguments: Value) -> String {
    let params = json!({ "name": tool, "arguments": arguments });
    json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params }).to_string()
}
