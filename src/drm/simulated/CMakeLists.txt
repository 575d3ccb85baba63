# Linking this gives a host CRULLER_DEVICE=sim:CHIP. The runtime's own reference to it is weak.
cruller_library(simulated USES cruller_sim)
target_link_options(cruller_simulated INTERFACE LINKER:--undefined=cruller_open_simulated_node)
add_library(Cruller::simulator ALIAS cruller_simulated)
