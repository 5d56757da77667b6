//! Skills, through the tool `skill`.

use agents_harness::{Mcp, field, world};
use serde_json::json;

use super::{column, laptop};

#[test]
fn a_session_reads_the_skills_of_its_profile_and_project_and_no_others() {
    let world = world!();
    let laptop = laptop(&world);
    let layers = [
        ("global", "wedge"),
        ("profiles/work", "glaze"),
        ("profiles/home", "bake"),
        ("projects/kiln", "fire"),
    ];
    for (layer, name) in layers {
        let skill = format!("---\ndescription: When you {name}\n---\nHow to {name}.\n");
        world.file(&format!("laptop/node/{layer}/skills/{name}/SKILL.md"), skill);
    }
    let recipe = "窯 feldspar\n".repeat(2000);
    world.file("laptop/node/profiles/work/skills/glaze/recipe.txt", &recipe);
    assert_eq!(column(&laptop.mcp().ok("skill", json!({}))["skills"], "name"), ["wedge"]);

    let session = [("AGENTS_PROFILE", "work"), ("AGENTS_PROJECT", "kiln")];
    let mut mcp = Mcp::start(laptop.command(&["mcp"]).envs(session));
    let listed = mcp.ok("skill", json!({}));
    assert_eq!(column(&listed["skills"], "name"), ["fire", "glaze", "wedge"]);
    assert_eq!(listed["skills"][0]["description"], "When you fire");
    let glaze = mcp.ok("skill", json!({ "name": "glaze" }));
    assert_eq!(glaze, json!({ "text": "How to glaze.", "files": ["recipe.txt"] }));
    let first = mcp.ok("skill", json!({ "name": "glaze", "file": "recipe.txt" }));
    let rest =
        mcp.ok("skill", json!({ "name": "glaze", "file": "recipe.txt", "offset": first["next"] }));
    assert_eq!(field(&first, "text") + &field(&rest, "text"), recipe);
    mcp.fails("skill", json!({ "name": "bake" }), "there is no skill `bake`");
    mcp.fails("skill", json!({ "name": "glaze", "file": "../wedge/SKILL.md" }), "has no file");
}
