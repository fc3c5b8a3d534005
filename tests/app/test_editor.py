from dataclasses import replace

import numpy as np
import pygame
import pytest
import shapely
from harness import Window, blob
from shapes import finger

from cornracer.app.features.editor.screen import EditorScreen

SIZE = (1024, 640)
LOOP = blob(SIZE)


@pytest.fixture
def editor(window):
    window.press("d")
    return window.screen


def pixel_of(editor, place):
    return tuple(round(value) for value in editor.canvas.camera.to_pixel(place))


def own_tracks(home):
    return [entry.item for entry in home.tracks.entries() if not entry.shipped]


def test_a_stroke_becomes_a_loop_that_lies_under_it(window, editor):
    window.drag(LOOP)
    track = editor.document.track
    assert track.closed
    assert shapely.contains_xy(track.road, *editor.canvas.camera.to_world(LOOP).T).all()


def test_road_appears_under_the_mouse_before_the_button_is_let_go(window, editor):
    window.send(pygame.MOUSEBUTTONDOWN, pos=(200, 200), button=1)
    window.move((600, 200))
    red, green, blue, _ = window.app.ui.surface.get_at((450, 200))
    assert blue > green > red  # tarmac; the field is green


def test_a_click_gets_a_friendly_message_and_keeps_the_drawing(window, editor):
    window.drag(LOOP)
    drawn = editor.document.track
    window.click((500, 300))
    assert "too short" in window.messages[0]
    assert editor.document.track is drawn


def test_three_sides_of_a_box_drawn_quickly_stay_a_sprint(window, editor):
    window.drag([(200, 450), (200, 150), (500, 150), (500, 450)])
    assert not editor.document.track.closed


def test_a_sprint_can_be_carried_on_into_a_loop(window, editor):
    window.drag(LOOP[:40])
    assert not editor.document.track.closed
    window.drag(LOOP[39:])
    assert editor.document.track.closed
    drawn = shapely.LinearRing(editor.canvas.camera.to_world(LOOP)).length
    assert editor.document.track.length_m == pytest.approx(drawn, rel=0.03)


def test_dragging_moves_the_road_there_and_leaves_the_far_side(window, editor):
    window.drag(LOOP)
    window.click("Reshape")
    target = (LOOP[35][0] - 90, LOOP[35][1])
    window.drag([LOOP[35], target])
    middle = shapely.LinearRing(editor.document.track.centre)
    for pixel in (target, LOOP[5]):
        assert middle.distance(shapely.Point(editor.canvas.camera.to_world(pixel))) < 3


def test_width_direction_and_start_can_be_changed_undone_and_redone(window, editor):
    window.drag(LOOP)
    first = editor.document.track
    window.press("]")
    window.press("r")
    window.press("s")
    window.click(LOOP[30])
    last = editor.document.track
    assert last.road.area / last.length_m == pytest.approx(18, rel=0.02)
    assert shapely.LinearRing(last.centre).is_ccw != shapely.LinearRing(first.centre).is_ccw
    assert np.hypot(*(last.centre[0] - editor.canvas.camera.to_world(LOOP[30]))) < 3
    for _ in range(3):
        window.press("ctrl+z")
    assert editor.document.track is first
    for _ in range(3):
        window.press("ctrl+y")
    assert editor.document.track is last


# It begins in the hairpin on the right. Its longest straight is the top, which it runs leftwards.
HAIRPIN = [(880, 190), (850, 150), (150, 150), (150, 450), (450, 450), (520, 230), (850, 230)]
HAIRPIN += [(878, 195)]


def start_pixel(editor):
    return pixel_of(editor, editor.document.track.centre[0])


def test_the_start_keeps_to_the_head_of_the_longest_straight(window, editor):
    window.drag(HAIRPIN)
    assert start_pixel(editor) == pytest.approx((750, 150), abs=90)
    assert np.cos(editor.document.track.start[2]) < -0.99
    window.press("r")
    assert start_pixel(editor) == pytest.approx((250, 150), abs=90)
    assert np.cos(editor.document.track.start[2]) > 0.99


def test_a_sprint_starts_where_it_was_begun_until_it_is_closed(window, editor):
    window.drag(HAIRPIN[:5])
    assert start_pixel(editor) == pytest.approx(HAIRPIN[0], abs=5)
    window.drag(HAIRPIN[4:])
    assert start_pixel(editor)[1] == pytest.approx(150, abs=3)


def test_a_start_that_was_moved_stays_through_edits_until_the_move_is_undone(window, editor):
    window.drag(HAIRPIN)
    window.press("s")
    window.click((300, 450))
    window.press("r")
    window.press("ctrl+z")
    window.press("g")
    window.drag([(700, 150), (700, 130)])
    window.press("r")
    assert start_pixel(editor) == pytest.approx((300, 450), abs=5)
    for _ in range(3):
        window.press("ctrl+z")
    window.press("r")
    assert start_pixel(editor)[1] == pytest.approx(150, abs=3)


def test_the_start_of_an_opened_track_stays_but_not_that_of_the_next_drawing(window):
    track = finger(40)
    window.app.open("editor", track)
    window.settle()
    editor = window.screen
    window.press("r")
    assert editor.document.track.start[:2] == track.start[:2]
    window.press("d")
    window.drag(HAIRPIN)
    assert start_pixel(editor)[1] == pytest.approx(150, abs=3)


def test_a_wall_of_bales_is_marked_where_it_stands_until_a_gap_is_made(window, editor):
    window.drag([(150, 300), (850, 300)])
    window.press("b")
    middle = editor.canvas.camera.to_world((500, 300))
    wall = [middle + np.array([0, aside]) for aside in (-6, -3, 0, 3, 6)]
    for place in wall:
        window.click(pixel_of(editor, place))
    window.settle()
    assert len(editor.canvas.tight) == 1
    assert np.hypot(*(editor.canvas.tight[0] - middle)) < 5
    window.click(pixel_of(editor, wall[2]))
    window.settle()
    assert (len(editor.document.track.bales), len(editor.canvas.tight)) == (4, 0)


def test_a_drawing_survives_closing_the_window(window, editor, home):
    window.drag(LOOP)
    drawn = editor.document.track.fingerprint
    window.send(pygame.QUIT)
    again = Window(home, EditorScreen)
    assert again.screen.document.track.fingerprint == drawn
    again.drag(LOOP[:30])  # drawing over it puts it on the shelf
    assert [track.fingerprint for track in own_tracks(home)] == [drawn]
    again.close()


def test_going_to_a_mode_saves_once_and_a_new_drawing_gets_its_own_file(window, editor, home):
    for stroke in (LOOP, None, LOOP[:30]):
        window.drag(stroke) if stroke else window.press("r")
        window.press("1")
        window.settle()
        assert window.screen.track.fingerprint == editor.document.track.fingerprint
        window.press("escape")
    assert {(t.name, t.closed) for t in own_tracks(home)} == {
        ("drawing", True),
        ("drawing-2", False),
    }


def test_a_name_is_kept_as_typed_and_its_letters_are_no_shortcuts(window, editor, home):
    window.drag(LOOP)
    window.press("ctrl+s")
    window.press("1")
    window.type("<b>con/1</b> é")
    window.press("return")
    assert [track.name for track in own_tracks(home)] == ["<b>con/1</b> é"]
    assert window.screen is editor


def test_editing_a_preset_saves_a_copy(window, home):
    before = home.tracks.load("oval").fingerprint
    window.press("e")
    window.press("]")
    window.press("ctrl+s")
    window.press("return")
    assert home.tracks.load("oval").fingerprint == before
    assert [track.width_m for track in own_tracks(home)] == [20]


def test_a_traced_track_takes_bales_but_keeps_its_shape(window, home):
    oval = home.tracks.load("oval")
    window.app.push(EditorScreen(window.app, replace(oval, outline=oval.tarmac)))
    editor = window.screen
    window.press("]")
    window.click(pixel_of(editor, oval.centre[40]))
    assert len(editor.document.track.bales) == 1
    assert editor.document.track.tarmac.equals(oval.tarmac)


def test_a_drawing_stays_in_view_when_the_window_shrinks_and_grows(window):
    window.press("d")
    window.drag(blob((1024, 640)))
    camera, line = window.screen.canvas.camera, window.screen.document.track.centre
    drawn = camera.to_pixels(line)
    window.resize((2048, 1280))
    assert camera.to_pixels(line) == pytest.approx(2 * drawn, abs=3)
    window.resize((800, 1000))
    assert all(map(camera.viewport.collidepoint, camera.to_pixels(line).tolist()))
    window.resize((1024, 640))
    assert camera.to_pixels(line) == pytest.approx(drawn)
