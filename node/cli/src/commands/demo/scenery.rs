//! A day's work on the demo's two machines, so that each view of the console has something to show.

use agents_api::Result;

use super::stage::Stage;

/// Each is a machine, then a command as a shell would take it.
const DAY: &str = r#"
laptop task add 'Move sessions from cookies to Redis' --status doing --priority high --label auth --due tomorrow --owner builder --step 'Add the store' --step 'Migrate open sessions' --step 'Remove the cookie path' --ref WEB-12
laptop task step WEB-12 --check 1
laptop task edit WEB-12 --body 'Cookies grow past 4 KB for people in many teams. See [[Sessions expire after 30 days]].'
laptop task add 'Rate-limit the password reset form' --priority critical --label auth --label security --due today
laptop task add 'Drop the legacy session table' --blocked-by WEB-12 --label database
laptop task add 'Upgrade PostgreSQL on staging' --status waiting --label database --due 'in 5 days'
laptop task add 'Write the release notes' --priority low --label docs --due 'in 3 days'
laptop task add 'Rotate the deploy keys' --repeat monthly --due 'in 12 days' --label security
server task add 'Cache dependencies in CI' --status done --label ci
server task add 'Split the slow checkout suite' --status doing --label ci --owner tester
laptop knowledge add 'Sessions expire after 30 days' --type decision --recall always --body 'Each request renews a session, up to **90 days** in all. Signing out ends it on every device.'
laptop knowledge add 'Migrations never lock a table' --type rule --path 'db/migrations/**' --body 'Add a column, fill it in batches, and only then make it `NOT NULL`.'
server knowledge add 'The login test depends on the clock' --type observation --body 'It fails when a token is made in the last second of a minute.'
laptop team join web owner
laptop team join web builder --agent claude
laptop sync
server sync
server team join web tester --agent codex
server sync
laptop sync
laptop msg send --team web --from owner --to all 'Sessions move to Redis today. Keep the cookie path until the migration has run.'
laptop msg send --team web --from builder --to tester 'The store is in. Can you run the login suite against it?'
server msg send --team web --from tester --to all '41 of 42 pass. The one that fails is the flaky login test, as before.'
server job propose --node server --repo . --provider claude 'Fix the flaky login test. It depends on the clock, so give it a fixed one.'
server sync
laptop sync
"#;

pub(super) fn set(stage: &Stage) -> Result<()> {
    for words in DAY.lines().filter_map(shlex::split) {
        if let [machine, args @ ..] = &Vec::from_iter(words.iter().map(String::as_str))[..] {
            stage.quietly(machine, args)?;
        }
    }
    Ok(())
}
