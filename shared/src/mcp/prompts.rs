//! Prompts that a person picks in their client to set an agent going.

use rmcp::model::{ErrorData, GetPromptResult, JsonObject, Prompt, PromptArgument, PromptMessage, Role};
use serde_json::Value;

use super::guidance;
use crate::catalog::Call;
use crate::text;

struct Script {
    name: &'static str,
    description: &'static str,
    /// The name and description of what the person must supply, if anything.
    subject: Option<(&'static str, &'static str)>,
    text: &'static str,
}

const SCRIPTS: &[Script] = &[
    Script {
        name: "plan",
        description: "Break a goal into tasks that agents can work on in parallel",
        subject: Some(("goal", "What should be achieved")),
        text: "Plan this goal in Taskyard. Call plan_task with it, and read the rules and similar tasks that come back. \
               Study what the goal touches, then call split_tasks once with all the subtasks. Each needs instructions \
               that stand alone, criteria that can be checked, dependsOn only where order matters, and locks for the \
               paths it changes. Show me the plan, and do not start the work.",
    },
    Script {
        name: "work",
        description: "Claim tasks and work on them until the queue is empty",
        subject: None,
        text: "Work through the Taskyard queue. Call get_next_task and follow its brief. When every criterion holds, \
               call complete_task with next:true and a result that tells the next agent what it needs. Use fail_task \
               if the task cannot be done, and ask_question if it needs a person's decision. Stop when no task is \
               available, and tell me what you finished.",
    },
    Script {
        name: "review",
        description: "Check work that is waiting for review",
        subject: None,
        text: "Review finished work in Taskyard. Call get_next_task with state:\"review\". Check each criterion \
               yourself, without trusting the result's own account. Then call verify_task with what you saw as the \
               evidence for each, and with issues that say what to change where one fails. Repeat until none is left.",
    },
    Script {
        name: "research",
        description: "Research a topic and save the findings for the team",
        subject: Some(("topic", "The question to research")),
        text: "Research this topic for the team. Call research_mode with it to see what is already known. Investigate \
               what is missing, then call research_mode again with your findings, a recommendation and the sources \
               that you really opened. Give taskId to link it to a task that needs it.",
    },
];

pub(super) fn list() -> Vec<Prompt> {
    let argument = |name, description, required| {
        PromptArgument::new(name).with_description(description).with_required(required)
    };
    let describe = |script: &Script| {
        let subject = script.subject.map(|(name, description)| argument(name, description, true));
        let arguments = subject.into_iter().chain([argument("project", "The project's name", false)]);
        Prompt::new(script.name, Some(script.description), Some(arguments.collect()))
    };
    SCRIPTS.iter().map(describe).collect()
}

pub(super) fn get(call: &Call, name: &str, arguments: &JsonObject) -> Result<GetPromptResult, ErrorData> {
    let script = SCRIPTS.iter().find(|script| script.name == name).ok_or_else(|| {
        let names = text::list(SCRIPTS.iter().map(|script| script.name));
        ErrorData::invalid_params(format!("Unknown prompt. The prompts are {names}."), None)
    })?;
    let given = |name: &str| arguments.get(name).and_then(Value::as_str).filter(|text| !text.is_empty());
    let mut text = format!("{}{}", script.text, guidance::language(call));
    if let Some(project) = given("project") {
        text += &format!(" Use the projectId {project:?}.");
    }
    if let Some((subject, _)) = script.subject {
        let missing =
            || ErrorData::invalid_params(format!("The prompt {name} needs the argument {subject}."), None);
        text += &format!("\n\nThe {subject}: {}", given(subject).ok_or_else(missing)?);
    }
    let mut result = GetPromptResult::new(vec![PromptMessage::new_text(Role::User, text)])
        .with_description(script.description);
    // `Era::result` adds it, for the revision that has it.
    result.result_type = None;
    Ok(result)
}
