"""Fingerprints as four words, to read aloud. The list must never change."""

_WORDS = """
acorn almond anchor anvil apple apron arrow atlas badger bagel bamboo banjo barrel basket beacon
beetle biscuit blanket bonfire bottle bridge bucket bugle cabin cactus camel candle canoe canyon
carrot castle cello cherry chimney circus clover cobra coconut comet compass copper cotton
cowboy cradle crystal cupcake curtain dagger daisy denim diamond dingo doctor dolphin domino
donkey dragon drummer duckling eagle easel echo eclipse elbow ember emerald engine falcon
feather ferry fiddle finger flannel forest fossil fountain freckle galaxy garden garlic gazelle
gecko geyser ginger giraffe glacier goblin gondola gorilla granite gravel guitar hammer hamster
harvest hazel helmet hermit hippo honey hornet husky iceberg igloo iguana insect island ivory
jacket jaguar jasmine jelly jigsaw jockey jungle kayak kennel ketchup kingdom kitten koala
ladder lagoon lantern laptop lemon leopard lettuce lighthouse lizard llama lobster locket lotus
magnet mammoth mango maple meadow melon mermaid mirror monkey mosaic muffin mushroom mustard
napkin nectar needle nickel ninja noodle nugget nutmeg oatmeal ocean octopus olive onion orbit
orchid ostrich oyster pancake panda parrot peanut pelican pencil penguin pepper piano pickle
pillow pirate planet pony popcorn potato pretzel pumpkin puzzle pyramid quarry quiver rabbit
raccoon radar rainbow raven ribbon river robot rocket ruby saddle salmon sandal sapphire satchel
scarecrow scorpion shadow shovel silver skeleton snowman spider spinach squirrel statue sugar
summit sunset tadpole teapot temple thimble thunder tiger timber toffee tomato tornado tractor
trumpet tulip tunnel turtle umbrella unicorn uniform valley vampire vanilla velvet village
violin volcano voyage waffle wagon walnut walrus whisker whistle window winter wizard yogurt
yodel zebra zigzag zipper zombie
"""
WORDS = tuple(_WORDS.split())


def spoken(fingerprint: str) -> str:
    return " ".join(WORDS[byte] for byte in bytes.fromhex(fingerprint[:8]))
