//! The docs that are made from the code, or must agree with it.

use std::{fmt::Write, path::Path};

use agents_api::{Catalog, Home};
use agents_daemon::config::Config;
use agents_harness::world;

fn in_project(path: &str) -> std::path::PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

fn is_current(path: &str, content: &str) {
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(in_project(path), content).unwrap();
    }
    assert!(
        std::fs::read_to_string(in_project(path)).unwrap() == content,
        "{path} is stale: run `UPDATE_DOCS=1 cargo test --test e2e manual`"
    );
}

fn describe(command: &clap::Command, name: &str, page: &mut String) {
    let visible = |arg: &&clap::Arg| {
        !arg.is_hide_set() && !matches!(arg.get_id().as_str(), "help" | "version")
    };
    let own = command
        .get_arguments()
        .filter(visible)
        .filter(|arg| !arg.is_global_set() || name == "agents");
    let rows: String = own.map(row).collect();
    if !rows.is_empty() || !command.has_subcommands() {
        writeln!(page, "\n## `{name}`\n\n{}.", command.get_about().unwrap()).unwrap();
    }
    if !rows.is_empty() {
        write!(page, "\n| Argument | Meaning |\n|---|---|\n{rows}").unwrap();
    }
    for child in command.get_subcommands().filter(|child| child.get_name() != "help") {
        describe(child, &format!("{name} {}", child.get_name()), page);
    }
}

fn row(arg: &clap::Arg) -> String {
    let mut meaning = arg.get_help().unwrap().to_string();
    if arg.get_action().takes_values() {
        let choices: Vec<_> = arg
            .get_possible_values()
            .iter()
            .map(|value| format!("`{}`", value.get_name()))
            .collect();
        meaning.extend((!choices.is_empty()).then(|| format!(": {}", choices.join(", "))));
        meaning.extend(
            arg.get_default_values().iter().map(|value| format!(" [default: {}]", value.display())),
        );
    }
    meaning.extend((arg.is_required_set() && !arg.is_positional()).then_some(" (required)"));
    format!("| `{}{arg}` | {meaning} |\n", if arg.is_last_set() { "-- " } else { "" })
}

#[test]
fn the_command_reference_is_current() {
    let mut page = "# Commands\n\nGenerated from the programs' own help: `UPDATE_DOCS=1 cargo test --test e2e manual`.\n".to_owned();
    for mut program in [agents_cli::definition(), agents_relay::definition()] {
        program.build();
        describe(&program, program.get_name(), &mut page);
    }
    is_current("docs/commands.md", &page);
}

#[test]
fn the_schemas_behind_the_consoles_types_are_current() {
    let mut catalog = Catalog::of_console();
    catalog.add_value::<agents_providers::Happening>();
    for (name, schema) in ["requests", "replies"].into_iter().zip(catalog.finish()) {
        is_current(
            &format!("ui/web/src/api/generated/{name}.schema.json"),
            &format!("{schema:#}\n"),
        );
    }
}

#[test]
fn every_setting_in_the_example_configuration_is_one() {
    let world = world!();
    let example = std::fs::read_to_string(in_project("config.example/config.toml")).unwrap();
    world.file(
        "home/config.toml",
        example.replace("\n#", "\n").replace("\n ", "\n# ").trim_start_matches(|c| c != '\n'),
    );
    let config = Config::load(&Home::at(world.path("home"))).unwrap();
    assert!(
        config.network.listen.is_some()
            && config.jobs.time_limit.is_some()
            && config.providers["claude"].command.is_some()
    );
}

#[test]
fn help_describes_each_command() {
    let world = world!();
    let laptop = world.machine("laptop");
    assert!(laptop.ok(&["--help"]).contains("List your machines"));
    assert!(laptop.ok(&["task", "--help"]).contains("Add a task"));
}
