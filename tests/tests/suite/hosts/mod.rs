//! What each host promises, whatever the core does: starting, stopping, logging, outside clients, faults.

mod startup;
