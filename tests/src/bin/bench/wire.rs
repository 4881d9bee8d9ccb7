//! The load generator's connection: HTTP/1.1 written by hand, since an SDK's client is slower than the servers.

use std::io::Write;
use std::time::{Duration, Instant};

use httparse::Status;
use taskyard_tests::{ADMIN_KEY, Client};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use url::{Position, Url};

pub struct Wire {
    /// How long each call took.
    pub latencies: Vec<Duration>,
    stream: TcpStream,
    /// A request, up to the value of its Content-Length.
    head: String,
    buffer: Vec<u8>,
    body: Vec<u8>,
}

impl Wire {
    pub async fn to(client: &Client) -> Self {
        Self::open(&client.mcp_url(), "").await
    }

    /// `headers` is whole lines.
    pub async fn open(url: &str, headers: &str) -> Self {
        let url = Url::parse(url).unwrap();
        let (host, path) = (&url[Position::BeforeHost..Position::AfterPort], &url[Position::BeforePath..]);
        let stream = TcpStream::connect(host).await.unwrap();
        stream.set_nodelay(true).unwrap();
        let head = format!(
            "POST {path} HTTP/1.1\r\nHost: {host}\r\nAuthorization: Bearer {ADMIN_KEY}\r\n{headers}\
             Content-Type: application/json\r\nAccept: application/json, text/event-stream\r\n\
             MCP-Protocol-Version: 2025-11-25\r\nContent-Length: "
        );
        Self { latencies: Vec::new(), stream, head, buffer: Vec::new(), body: Vec::new() }
    }

    /// The JSON-RPC reply to a call that must succeed. `arguments` is JSON.
    pub async fn call(&mut self, tool: &str, arguments: &str) -> &str {
        let reply = self.try_call(tool, arguments).await;
        reply.unwrap_or_else(|reply| panic!("{tool} failed: {reply}"))
    }

    pub async fn try_call(&mut self, tool: &str, arguments: &str) -> Result<&str, &str> {
        let (started, id) = (Instant::now(), self.latencies.len() + 1);
        let call = format!(
            r#"{{"jsonrpc":"2.0","id":{id},"method":"tools/call","params":{{"name":"{tool}","arguments":{arguments}}}}}"#
        );
        self.buffer.clear();
        write!(self.buffer, "{}{}\r\n\r\n{call}", self.head, call.len()).unwrap();
        self.stream.write_all(&self.buffer).await.unwrap();
        self.buffer.clear();
        while self.take_body().is_none() {
            self.buffer.reserve(4096);
            assert_ne!(self.stream.read_buf(&mut self.buffer).await.unwrap(), 0, "the server hung up");
        }
        self.latencies.push(started.elapsed());
        let reply = str::from_utf8(&self.body).unwrap();
        if reply.contains(r#""content":"#) && !reply.contains(r#""isError":true"#) {
            Ok(reply)
        } else {
            Err(reply)
        }
    }

    /// Fills `body`, once the whole response is in the buffer.
    fn take_body(&mut self) -> Option<()> {
        let mut headers = [httparse::EMPTY_HEADER; 32];
        let mut response = httparse::Response::new(&mut headers);
        let Status::Complete(start) = response.parse(&self.buffer).unwrap() else { return None };
        let mut rest = &self.buffer[start..];
        self.body.clear();
        if let Some(length) =
            response.headers.iter().find(|it| it.name.eq_ignore_ascii_case("content-length"))
        {
            self.body.extend_from_slice(rest.get(..str::from_utf8(length.value).unwrap().parse().unwrap())?);
            return Some(());
        }
        loop {
            let Status::Complete((start, size)) = httparse::parse_chunk_size(rest).unwrap() else {
                return None;
            };
            let end = start + usize::try_from(size).unwrap();
            self.body.extend_from_slice(rest.get(start..end)?);
            rest = rest.get(end + "\r\n".len()..)?;
            if size == 0 {
                return Some(());
            }
        }
    }
}
