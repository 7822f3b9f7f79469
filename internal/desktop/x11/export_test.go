package x11

const Tick = tick
