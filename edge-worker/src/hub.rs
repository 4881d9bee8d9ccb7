//! The Durable Object that carries wake-ups between isolates. It stores nothing, and hibernates between rings.

use futures::StreamExt;
use worker::{
    DurableObject, Env, Method, Request, Response, Result, State, WebSocket, WebSocketPair, durable_object,
};

use crate::events::Events;

const BINDING: &str = "WAKEUPS";
/// A stub needs a URL, but sends the request straight to its object.
const URL: &str = "https://hub.invalid";

#[durable_object(websocket)]
pub struct WakeupHub {
    state: State,
}

impl DurableObject for WakeupHub {
    fn new(state: State, _: Env) -> Self {
        Self { state }
    }

    async fn fetch(&self, request: Request) -> Result<Response> {
        if request.method() == Method::Post {
            for listener in self.state.get_websockets() {
                _ = listener.send_with_str("!");
            }
            return Response::empty();
        }
        let WebSocketPair { client, server } = WebSocketPair::new()?;
        self.state.accept_web_socket(&server);
        Response::from_websocket(client)
    }

    async fn websocket_close(&self, listener: WebSocket, _: usize, _: String, _: bool) -> Result<()> {
        _ = listener.close(Some(1000), None::<&str>);
        Ok(())
    }

    async fn websocket_error(&self, _: WebSocket, _: worker::Error) -> Result<()> {
        Ok(())
    }
}

/// Wakes every subscriber.
pub async fn ring(env: &Env) -> Result<()> {
    send(env, Request::new(URL, Method::Post)?).await.map(drop)
}

pub struct Subscription {
    socket: WebSocket,
    rings: Events,
}

impl Subscription {
    pub async fn open(env: &Env) -> Result<Self> {
        let mut request = Request::new(URL, Method::Get)?;
        request.headers_mut()?.set("Upgrade", "websocket")?;
        let socket = send(env, request).await?.websocket().ok_or("the hub did not upgrade")?;
        let rings = Events::of(socket.as_ref(), &["message"])?;
        socket.accept()?;
        Ok(Self { socket, rings })
    }

    pub async fn next_ring(&mut self) {
        self.rings.next().await;
    }
}

impl Drop for Subscription {
    fn drop(&mut self) {
        _ = self.socket.close(Some(1000), None::<&str>);
    }
}

async fn send(env: &Env, request: Request) -> Result<Response> {
    env.durable_object(BINDING)?.get_by_name("hub")?.fetch_with_request(request).await
}
