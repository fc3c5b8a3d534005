import numpy as np
import pygame
import pytest

from cornracer.app.core import typesetting
from cornracer.app.core.fonts import face_for
from cornracer.base.text import counted

WHITE = (255, 255, 255)


@pytest.fixture(autouse=True)
def fonts():
    pygame.font.init()


def ink(picture):
    """How much of each pixel is covered, by column, without the margins."""
    return pygame.surfarray.array_alpha(picture.subsurface(picture.get_bounding_rect()))


def written(text, style="Regular"):
    return ink(typesetting.line(text, 30, WHITE, style))


def begins_with(whole, part):
    return np.array_equal(whole[: len(part)].sum(axis=1), part.sum(axis=1))


@pytest.mark.parametrize("style", ["Regular", "Bold"])
@pytest.mark.parametrize("pair", ["玉赛", "とロ", "옥수", "حة", "של", "ქა", "éЖ"])
def test_two_letters_of_a_script_are_not_the_same_box(pair, style):
    first, second = (written(letter, style) for letter in pair)
    assert not np.array_equal(first, second)


def test_an_emoji_is_in_colour_and_as_tall_as_the_line():
    if not pygame.font.match_font("Segoe UI Emoji,Apple Color Emoji,Noto Color Emoji"):
        pytest.skip("this system has no emoji font")
    picture = typesetting.line("🌽", 30, WHITE)
    red, _, blue, _ = pygame.transform.average_color(picture, consider_alpha=True)
    assert red > blue + 50
    assert 25 <= picture.get_bounding_rect().height <= 36


def test_a_joined_emoji_is_one_picture():
    if not face_for("👩", "Regular").is_emoji:
        pytest.skip("this system has no emoji font")
    assert typesetting.width_of("👩\u200d🌾", 30) < 1.5 * typesetting.width_of("👩", 30)


def test_arabic_letters_join():
    assert written("ببب").any(axis=1).all()


def test_hebrew_reads_from_the_right_and_its_numbers_from_the_left():
    assert begins_with(written("א ב"), written("ב"))
    assert begins_with(written("א 12"), written("12"))
    assert begins_with(written("א (ב)"), written("("))
    assert begins_with(written("א · 12 cars"), written("א"))


def test_a_persian_non_joiner_parts_the_letters_that_it_stands_between():
    assert begins_with(written("ب\u200cببب"), written("ببب"))


def test_a_number_with_its_percent_sign_stays_whole_after_a_hebrew_word():
    assert begins_with(written("א 50%"), written("5"))
    assert np.array_equal(written("א 50%"), written("50% א"))


@pytest.mark.parametrize("text", ["W" * 80, "玉米" * 40, "حلبة " * 16, "🌽e\u0301" * 40])
def test_long_text_is_cut_or_wrapped_to_its_room(text):
    assert 160 < typesetting.line(text, 16, WHITE, width=200).width <= 200
    wrapped, whole = typesetting.paragraph(text, 16, WHITE, 200), typesetting.line(text, 16, WHITE)
    assert wrapped.width <= 200
    assert ink(wrapped).sum() == pytest.approx(ink(whole).sum(), rel=0.05)


def test_a_paragraph_breaks_between_words():
    room = typesetting.width_of("corn corn co", 30)
    wrapped = typesetting.paragraph("corn corn corn", 30, WHITE, room)
    assert np.array_equal(
        ink(wrapped), ink(typesetting.paragraph("corn corn\ncorn", 30, WHITE, 999))
    )


@pytest.mark.parametrize("text", ["", "\u200d", "\u0301", "\ufe0f", "\udce9\0", "א\u200c(", "1️⃣"])
def test_text_with_little_to_show_still_makes_a_line(text):
    assert typesetting.line(text, 30, WHITE).height == typesetting.line("x", 30, WHITE).height


def test_a_name_in_any_script_can_be_typed_and_seen(window, home):
    home.tracks.add(home.tracks.load("oval"), "mine")
    window.screen.resume()
    looks = set()
    for name in ("玉米", "赛道", "玉米 🌽 حلبة"):
        window.click("Rename")
        window.type(name)
        window.press("tab")
        window.app.gui.set_focus_set(None)
        window.frames(2)
        field = next(w for w in window.screen.widgets if type(w).__name__ == "TextField")
        looks.add(pygame.image.tobytes(window.app.picture().subsurface(field.rect), "RGB"))
        window.click("Rename")
        assert window.screen.track().name == name
    assert len(looks) == 3


def test_only_one_of_a_thing_is_singular():
    assert [counted(count, "lap") for count in (0, 1, 1200)] == ["0 laps", "1 lap", "1,200 laps"]
