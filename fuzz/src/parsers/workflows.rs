//! A workflow, as JSON.

use taskyard_core::workflow::{Kind, Workflow};

use crate::Parser;

pub const PARSER: Parser = Parser { seeds, check };

/// Names of one letter let a small change draw another graph.
const PIPELINE: &str = r#"{"states":["a","b","c","d","e","f","g"],"initial_state":"a","terminal_states":["f","g"],
"transitions":[{"from":"a","to":"b","name":"h"},{"from":"b","to":"c","name":"i"},{"from":"c","to":"d","name":"approve"},
{"from":"c","to":"a","name":"j"},{"from":"d","to":"e","name":"h"},{"from":"e","to":"f","name":"i"}],
"from_all":[{"to":"g","name":"k"}],"to_all":[{"from":"g","name":"l"}],"kinds":{"c":"review","d":"queued","e":"running"}}"#;

fn seeds() -> Vec<String> {
    vec![serde_json::to_string(&Workflow::default()).unwrap(), PIPELINE.to_owned()]
}

fn check(input: &str) {
    let Ok(Ok(workflow)) = serde_json::from_str(input).map(|written: Workflow| written.validated()) else {
        return;
    };
    assert_eq!(workflow.validated().unwrap(), workflow);
    workflow.compile("project");
    assert_eq!(workflow.kind(workflow.home()), Kind::Queued);
    for state in &workflow.states {
        assert_eq!(workflow.state(state).unwrap(), state);
        assert_eq!(workflow.kind(workflow.rejection(state)), Kind::Queued);
        for step in workflow.moves(state) {
            assert_eq!(workflow.find_move(state, Some(step.name), Some(step.to)).unwrap().to, step.to);
        }
        for transition in workflow.moves(state).iter().map(|step| Some(step.name)).chain([None]) {
            let unreviewed = workflow.completion(state, transition, true).map(|target| workflow.kind(target));
            assert!(matches!(unreviewed, None | Some(Kind::Review | Kind::Queued | Kind::Waiting)));
        }
    }
}
