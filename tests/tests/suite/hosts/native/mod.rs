mod configuration;
mod crashes;
mod overload;
mod starting;
mod stopping;
mod storage;

use taskyard_tests::{Host, Server};

fn start(settings: &[(&str, &str)]) -> Server {
    Server::start_on(Host::Native, settings)
}
