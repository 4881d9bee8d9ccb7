//! The WebSocket at `/ws`.

/// Marks a response that the host must turn into a WebSocket: each chunk of its body is one text message.
/// The host drops the body when the client leaves, and closes the socket when the body ends.
#[derive(Clone, Copy, Debug)]
pub struct WebSocketMessages;
