//! A claim that waits, as each host carries it.

use taskyard_tests::*;
use tokio::io::AsyncWriteExt;
use tokio::net::TcpStream;

use super::raw::{mcp_head, tool_call};

/// A server whose calls to its database the test can see, which tells it that a claim has begun to wait.
pub struct Observed {
    pub server: Server,
    pub link: Proxy,
    pub project: Project,
    _sqld: Sqld,
}

impl Observed {
    pub async fn start(host: Host) -> Self {
        let sqld = Sqld::start();
        let link = Proxy::to(&sqld.url());
        let server =
            Server::start_on(host, &[("TASKYARD_DATABASE_URL", &link.url()), ("TASKYARD_TEST_CRON", "off")]);
        Self { project: server.project().await, server, link, _sqld: sqld }
    }

    /// Starts a long wait, and returns once the server has looked for a task in vain.
    pub async fn waiting_claim(&self) -> tokio::task::JoinHandle<Result<Value, Value>> {
        self.link.take_requests();
        let agent = self.project.server.admin().in_project(&self.project.name);
        let arguments = json!({ "waitSeconds": 45, "agentName": "the-waiter" });
        let claim = tokio::spawn(async move { agent.call("get_next_task", arguments).await });
        self.until_waiting().await;
        claim
    }

    async fn until_waiting(&self) {
        let mut requests = Vec::new();
        eventually(async || {
            requests.extend(self.link.take_requests());
            // A later request shows that the first attempt has been answered.
            requests.iter().skip_while(|body| !body.contains("the-waiter")).nth(1).map(drop)
        })
        .await;
    }
}

#[tokio::test]
async fn a_waiting_agent_gets_the_next_task() {
    let observed = Observed::start(Host::under_test()).await;
    let claim = observed.waiting_claim().await;
    let made = queue_tasks(&observed.project, 1, plain_task).await;
    assert_eq!(claim.await.unwrap().unwrap()["task"]["ref"], made[0]);
    assert!(!observed.server.log().contains("hub"), "{}", observed.server.log());
}

#[tokio::test]
async fn an_agent_that_hung_up_is_handed_no_task() {
    let observed = Observed::start(Host::under_test()).await;
    let mut stream = TcpStream::connect(observed.server.address()).await.unwrap();
    let arguments = json!({ "waitSeconds": 45, "agentName": "the-waiter" });
    let call = tool_call("get_next_task", arguments);
    stream.write_all((mcp_head(call.len(), "") + &call).as_bytes()).await.unwrap();
    observed.until_waiting().await;
    if Host::under_test() == Host::Worker {
        // On its own, workerd notices only a reset until it has something to write.
        stream.set_zero_linger().unwrap();
    }
    drop(stream);
    // No signal says that nothing happened, so another wait gives the host time to notice, and then to err.
    let pause = json!({ "waitSeconds": 2, "tags": ["no-such-tag"] });
    observed.project.err("get_next_task", pause.clone()).await;
    queue_tasks(&observed.project, 1, plain_task).await;
    observed.project.err("get_next_task", pause).await;

    assert_eq!(observed.project.ok("peek_next_task", json!({})).await["available"], 1);
}
