//! Which refs a job may push.

use agents_crdt::job::Sandbox;
use globset::GlobBuilder;

use crate::Rules;

/// `own` is the job's branch. The error is for the job to read.
pub(super) fn check(rules: &Rules, own: &str, reference: &str) -> Result<(), String> {
    let allowed = rules.push.as_ref().filter(|_| rules.sandbox != Sandbox::Offline);
    let allowed = allowed.ok_or("this job may not push; its commits go back when it ends")?;
    let refuse = |why: &str| Err(format!("{why}; this job's branch is {own}"));
    let Some(branch) = reference.strip_prefix("refs/heads/") else {
        return refuse("only branches may be pushed");
    };
    // git would read more than a name into these.
    let is_plain = branch.chars().all(|c| c.is_alphanumeric() || "/._-+#@=,".contains(c));
    if !is_plain || branch == "HEAD" || branch.starts_with("refs/") {
        return refuse("that is not a plain branch name");
    }
    // Some remotes ignore case, and a pattern that cannot be read may be meant to cover this branch.
    if rules.protected_branches.iter().any(|it| matches(it, branch, true).unwrap_or(true)) {
        return refuse("the branch is protected");
    }
    let lists = |patterns: &Vec<String>| {
        patterns.iter().any(|it| matches(it, branch, false).unwrap_or(false))
    };
    match branch {
        _ if branch == own => Ok(()),
        _ if branch.to_lowercase().starts_with("agents/") => refuse("the branch is another job's"),
        _ if lists(&allowed.by_owner) && allowed.by_repository.as_ref().is_none_or(lists) => Ok(()),
        _ => refuse("the branch is not among those that jobs may push"),
    }
}

fn matches(pattern: &str, branch: &str, in_any_case: bool) -> Result<bool, globset::Error> {
    let glob = GlobBuilder::new(pattern).case_insensitive(in_any_case).build()?;
    Ok(glob.compile_matcher().is_match(branch))
}
