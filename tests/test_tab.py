import gradio as gr

from inpaint.ui.tab import reporting, status


def test_a_handlers_last_step_alone_leaves_the_page_right():
    line, button, picture, kept = gr.HTML(), gr.Button(), gr.Image(), gr.State()

    def handler():
        yield {button: gr.update(interactive=False), picture: gr.update(value=None, visible=True), kept: 1}
        yield {button: gr.update(interactive=True), picture: "photo.png", kept: 2}
        raise gr.Error("No good.")

    for step in reporting(handler, line)():
        last = {part: dict(update) if isinstance(update, dict) else update for part, update in step.items()}
        step[picture].pop("value")  # as Gradio does
    assert last == {
        button: gr.update(interactive=True),
        picture: gr.update(value="photo.png", visible=True),
        kept: 2,
        line: status("No good.", "problem"),
    }
