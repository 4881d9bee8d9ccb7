mod commands;
mod examples;
mod login;
mod stdio;
mod support;
mod work;
