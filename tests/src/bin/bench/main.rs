//! The benchmarks. `scripts/bench --help` lists them.

mod load;
mod report;
mod scenarios;
mod wire;

use std::time::Duration;

use clap::Parser;
use clap::builder::{PossibleValue, PossibleValuesParser};

use self::scenarios::SCENARIOS;

#[derive(Parser)]
#[command(name = "scripts/bench")]
struct Arguments {
    /// What to measure [default: everything]
    #[arg(value_parser = PossibleValuesParser::new(SCENARIOS.iter().map(|it| PossibleValue::new(it.name).help(it.about))))]
    scenarios: Vec<String>,
    /// Only check that the scenarios work: a hundredth of the data, and no figure worth reading
    #[arg(long)]
    smoke: bool,
}

#[derive(Clone, Copy)]
struct Scale {
    smoke: bool,
}

impl Scale {
    fn of(self, full: usize) -> usize {
        if self.smoke { full / 100 } else { full }
    }

    /// How long one rate is measured for.
    fn time(self) -> Duration {
        Duration::from_millis(if self.smoke { 50 } else { 3000 })
    }
}

// One thread, so that the load takes as little as it can from the server beside it.
#[tokio::main(flavor = "current_thread")]
async fn main() {
    let Arguments { scenarios, smoke } = Arguments::parse();
    println!("Servers and load share {} cores.", std::thread::available_parallelism().unwrap());
    for scenario in
        SCENARIOS.iter().filter(|it| scenarios.is_empty() || scenarios.iter().any(|name| name == it.name))
    {
        println!("\n{}: {}", scenario.name, scenario.about);
        (scenario.run)(Scale { smoke }).await;
    }
}
