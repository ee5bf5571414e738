"""The served page, in a real browser."""

import json

from playwright.sync_api import expect

from tests.pages.browsing import MARKUP
from tests.serving.servers import command, threaded
from uie import UIE

expect.set_options(timeout=30_000)


def test_a_text_and_a_schema_are_typed_and_markup_stays_text(planted, visit):
    with threaded(UIE(task_path=planted)) as client:
        page = visit(str(client.base_url))
        page.fill("#text", f"😀 {MARKUP}")
        page.click("#ask .main")
        expect(page.locator("#problem")).to_contain_text("no default schema")

        page.fill("#schema", "<b>， tone[a,b]")
        with page.expect_request("**/extract") as sent:
            page.press("#schema", "Control+Enter")
        assert sent.value.post_data_json["schema"] == ["<b>", "tone[a,b]"]
        expect(page.locator("mark")).to_have_text(["</script>", "<img src=x onerror=alert(1)>"])
        assert (
            page.text_content(".highlighted") == f"😀 {MARKUP}" and page.locator("img, #problem:visible").count() == 0
        )

        page.fill("#schema", '{"person": "knows"}')
        page.click("#ask .main")
        expect(page.locator(".arcs text")).to_have_text(["knows"] * 4)

        page.fill("#schema", '{"person": ')
        page.click("#ask .main")
        expect(page.locator("#problem")).to_contain_text("The schema is not JSON")
        assert page.is_hidden("#found")


def test_the_page_asks_for_the_key_and_keeps_the_rules_of_the_default_schema(planted, tmp_path, visit):
    (schema := tmp_path / "schema.json").write_text(json.dumps({"order": {"$patterns": [r"#\d+"]}}))
    with command("--model", planted, "--schema", schema, UIE_API_KEY="sesame") as (client, _):
        page = visit(str(client.base_url))
        page.fill("#key", "wrong")
        page.press("#key", "Enter")
        expect(page.locator("#problem")).to_contain_text("not the server's API key")
        page.fill("#key", "sesame")
        page.press("#key", "Enter")
        expect(page.locator("#schema")).to_have_value('["order"]')

        page.fill("#text", "#12 <ann>")
        page.fill("#schema", "order")
        page.click("#ask .main")
        expect(page.locator("mark")).to_have_text(["<ann>"])
        page.click("#reset")
        page.click("#ask .main")
        expect(page.locator("mark.rule")).to_have_text(["#12"])
