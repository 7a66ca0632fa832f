"""Small hand-drawn levels with things that move, link, break and slope."""

TILES = """
trait hurts
tile ramp   { solid, slope = (0, 1), char = "/" }
tile fall   { solid, slope = (1, 0), char = "N" }
tile low    { solid, slope = (0, 0.5), char = "a" }
tile high   { solid, slope = (0.5, 1), char = "b" }
tile right  { solid, push = 4, char = ">" }
tile left   { solid, push = -4, char = "<" }
tile gale   { push = 6, char = "w" }
tile crumb  { solid, crumbles = 0.5s, returns = 2s, char = "c" }
tile rotten { solid, crumbles = 0.5s, char = "r" }
tile tick   { solid, blinks = (2s, 1s), char = "1" }
tile tock   { solid, blinks = (2s, 1s, 1.5s), char = "2" }
tile laser  { deadly, blinks = (1s, 1s), char = "!" }
tile brick  { solid, breaks, returns = 5s, char = "B" }
tile glass  { solid, breaks, char = "g" }
tile dirt   { solid, digs, returns = 4s, char = "d" }
tile steam  { hurts, char = "s" }
entity lift    { char = "L", acts_as = "platform", width = 3, path = (11, 0) }
entity hoist   { char = "U", acts_as = "platform", width = 3, path = (0, 8), pause = 0.5s }
entity grub    { char = "e", acts_as = "enemy", path = "floor", range = 8 }
entity bat     { char = "f", acts_as = "enemy", path = (0, 1), speed = 1 }
entity crusher { char = "x", acts_as = "hazard", path = (0, 3), width = 1, height = 1 }
entity crystal { char = "o", acts_as = "refill" }
entity door    { char = "D", acts_as = "link", to = "door" }
entity pipe    { char = "I", acts_as = "link", to = "outlet" }
entity outlet  { char = "O" }
"""

# By name: a map that can be won only by its machines, and more lines for its grammar.
MAPS = {
    "lift": """
        .....................
        .....................
        S...................G
        ###.L.............###
        ###...............###""",
    "hoist": """
        ..........
        ..........
        .........G
        .......###
        .......###
        .......###
        .......###
        .......###
        .......###
        S......###
        ###.U..###""",
    "slopes": """
        ######################
        ######################
        #########...##########
        ########..P..#########
        #######../#N..####....
        ######../###N..#.....G
        S....../#####N....ab##
        ######################""",
    "belts": """
        ########################
        S..........P...........G
        ##>>>>>>>>###<<<<<<<<###""",
    "wind": """
        ...wwwwwwwwwwwwwww...
        ...wwwwwwwwwwwwwww...
        ...wwwwwwwwwwwwwww...
        ...wwwwwwwwwwwwwww...
        ...wwwwwwwwwwwwwww...
        S..wwwwwwwwwwwwwww..G
        ######........#######""",
    "crumbling": """
        ......................
        ......................
        ..........P...........
        ......................
        S....................G
        ###...c...c...cc...###""",
    "blinking": """
        ......................
        ......................
        ......................
        ......................
        S....................G
        ###...11...22...11..##""",
    "laser": """
        #########
        S..!.!!.G
        #########""",
    "patrol": """
        #######################
        .......................
        .......................
        .......................
        S...#......e.P.....#..G
        #######################""",
    "bounce": """
        ..................
        ..................
        ..................
        ..................
        S................G
        ###.....f.....####
        ###...........####""",
    "crushers": """
        ####.##.####
        ####.##.####
        ####.##.####
        S...x..x...G
        ############""",
    "breaking": """
        ....G....
        ##BBBBB##
        .........
        S........
        #########""",
    "digging": """
        S........
        ddddddddd
        ddddddddd
        ddddddddd
        ........G
        #########""",
    "doors": """
        S.D#D..I#...O.
        #########.....
        #########.....
        #########G....
        ##############""",
    "refills": """
        ..........................
        ..........................
        ..........................
        ..........................
        .........o.....o..........
        ..........................
        S........................G
        ###....................###""",
    "aiming": """
        ..........
        ..........
        .......G..
        ......####
        ......####
        ......####
        ......####
        ......####
        S.....####
        ##########""",
    "grabbing": """
        ..........
        ..........
        ..........
        .......G..
        ......####
        ......####
        ......####
        S.....####
        ##########""",
    "crawling": """
        ...######...
        ...######...
        S..........G
        ############""",
}
LINES = {
    "refills": "movement runner(dash = 5, aimed_dash = true)",
    "aiming": "movement runner(dash = 4, aimed_dash = true)",
    "grabbing": "movement runner(ledge_grab = true, wall_slide = 4)",
    "crawling": 'movement runner(height = 1.7, crouch = 0.8, top_edge = "wall")',
    "doors": 'movement runner(top_edge = "wall")',
}
