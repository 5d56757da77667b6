//! Guesses a project's languages, and the commands that check it, from the files at its top.

use std::path::Path;

/// A file, its language and its check. In each group the first file that exists counts.
const MANIFESTS: &[&[(&str, &str, &str)]] = &[
    &[("Cargo.toml", "rust", "cargo test")],
    &[("go.mod", "go", "go test ./...")],
    &[("tsconfig.json", "typescript", ""), ("package.json", "javascript", "")],
    &[
        ("pnpm-lock.yaml", "", "pnpm test"),
        ("yarn.lock", "", "yarn test"),
        ("package.json", "", "npm test"),
    ],
    &[
        ("uv.lock", "python", "uv run pytest"),
        ("pyproject.toml", "python", "pytest"),
        ("setup.py", "python", "pytest"),
        ("requirements.txt", "python", ""),
    ],
    &[("pom.xml", "java", "mvn test"), ("gradlew", "java", "./gradlew test")],
    &[("Gemfile", "ruby", "bundle exec rake test")],
    &[("composer.json", "php", "")],
    &[("mix.exs", "elixir", "mix test")],
    &[("Package.swift", "swift", "swift test")],
];

/// The languages and the checks.
pub(super) fn guess(top: &Path) -> (Vec<String>, Vec<String>) {
    let present = MANIFESTS
        .iter()
        .filter_map(|group| group.iter().find(|(file, ..)| top.join(file).is_file()));
    let (mut languages, mut checks): (Vec<String>, Vec<String>) =
        present.map(|&(_, language, check)| (language.into(), check.into())).unzip();
    languages.retain(|language| !language.is_empty());
    checks.retain(|check| !check.is_empty());
    (languages, checks)
}
