# A typical driverless Formula Student car. The figures are estimates, and not those of any team.
base: road
title: Formula Student car

mu: 1.4
C_Sf: 12.0
C_Sr: 15.0
lf: 0.8
lr: 0.75
m: 230.0
I: 130.0
s_min: -0.6
s_max: 0.6
sv_min: -4.0
sv_max: 4.0
v_switch: 30.0
a_max: 10.0
v_min: -3.0
v_max: 30.0
width: 1.35
length: 2.7

brake_ratio: 1.2
air_drag: 0.8
creep_speed: 3.0
physics_rate: 75.0

v_top: 25.0
v_reverse: 3.0
rate: 25.0
laser_fov: 4.7
laser_range: 45.0

ray_range: 30.0
net_view: 1.7
net_spacing: 0.2
min_speed: 2.0

road_width: 4.5
venue: hall
