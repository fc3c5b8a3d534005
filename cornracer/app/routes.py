"""The route table: every screen that can be opened by name, and the cards that lead to them."""

from cornracer.app.core.host import Host
from cornracer.app.core.route import Card, Route


def _draw_detail(host: Host) -> str:
    return "Carry on where you left off" if host.backup.drawing() else "Sketch your own track"


ROUTES = (
    Route("home", "home.screen:HomeScreen"),
    Route("challenges", "home.menus:ChallengesMenu"),
    Route("garage", "garage.screen:GarageScreen"),
    Route("share", "home.share_dialog:ShareDialog", spinner="Setting up"),
    Route("shared file", "home.friends:OpenedMenu", spinner="Opening the shared file"),
    Route("cars", "cars.screen:CarsScreen"),
    Route("rescue drawing", "editor.rescue:RescueDialog"),
    Route("run settings", "evolve.setup.new_run:RunSettingsDialog"),
    Route("drive", "drive.screen:DriveScreen", spinner="Off to the start", needs_simulator=True),
    Route("replay", "replay.screen:ReplayScreen", spinner="Driving the lap", needs_simulator=True),
    Route("evolve", "evolve.screen:EvolveScreen", spinner="Lining up", needs_simulator=True),
    Route("gene editor", "gene_editor.screen:GeneEditorScreen", needs_simulator=True),
    Route(
        "editor", "editor.screen:EditorScreen", Card("home", "Draw", _draw_detail, "pencil", "d")
    ),
    Route(
        "random track",
        "home.menus:RandomTrackMenu",
        Card("home", "Random", "A new circuit every time", "dice", "r"),
    ),
    Route(
        "import",
        "importing.screen:ImportScreen",
        Card("home", "Import", "A friend's file, a picture, a map", "folder", "i"),
    ),
    Route(
        "experiment",
        "experiment.screen:ExperimentScreen",
        Card("home", "Experiment", "Compare settings", "chart", "x"),
        needs_simulator=True,
    ),
    Route(
        "quick race",
        "race_day.rivals:RivalsDialog",
        Card("challenges", "Race", "Race wheel to wheel against rivals, from easy to hard", "flag"),
        spinner="Finding rivals",
        needs_simulator=True,
        needs_heats=True,
    ),
    Route(
        "race",
        "race_day.race:RaceScreen",
        Card("challenges", "Custom race", "Pick the drivers and rules, or run a league", "trophy"),
        needs_simulator=True,
    ),
    Route(
        "duel",
        "race_day.duel:DuelScreen",
        Card("challenges", "Duel", "Two cars chase the same waypoints", "target"),
        needs_simulator=True,
    ),
    Route(
        "route",
        "search.route:RouteScreen",
        Card("challenges", "Route", "Watch six searches find a way across a map", "route"),
        spinner="Setting up",
    ),
    Route(
        "grid race",
        "search.grid_race:GridRaceScreen",
        Card("challenges", "Grid race", "Pencil and paper, against an adversary", "grid"),
        spinner="Setting up",
    ),
)
