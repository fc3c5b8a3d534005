# The 1/10-scale car of Evans et al. 2024, "Unifying F1TENTH Autonomous Racing".
# Units are SI; docs/cars.md explains every key.
title: F1TENTH car

# The vehicle, with f1tenth_gym's keys
mu: 1.0489
C_Sf: 4.718
C_Sr: 5.4562
lf: 0.15875
lr: 0.17145
h: 0.074
m: 3.74
I: 0.04712
s_min: -0.4189
s_max: 0.4189
sv_min: -3.2
sv_max: 3.2
v_switch: 7.319
a_max: 9.51
v_min: -5.0
v_max: 20.0
width: 0.31
length: 0.58

# What f1tenth_gym does not model, or fixes in its code
brake_ratio: 1.0
air_drag: 0.0
speed_gain: null
traction_floor: 1.0
servo_gain: 10000.0
servo_delay: 0.02
creep_speed: 1.0
physics_rate: 100.0

# The driver
v_top: 8.0
v_reverse: 2.0
rate: 25.0
latency: 0.0
laser_offset: 0.0
laser_range: 30.0
laser_fov: 4.7
laser_beams: 1080

# The largest faults of a real car. They are estimates, and not measurements.
vary_friction: 0.14
vary_drive: 0.35
vary_latency: 0.06
vary_trim: 0.03
vary_odometry: 0.08
vary_mount: 0.05
vary_noise: 0.03
vary_dropouts: 0.05

# The shares of randomised training with a speed limit, a box, and a closed road
vary_speed_limit: 0.1
vary_box: 0.3
vary_barrier: 0.05

# The autopilots' rays and laws
ray_range: 20.0
net_view: 1.9
net_spacing: 0.2
classic_gain: 0.2
min_speed: 0.6
lock_slack: 0.04

# Where it drives
road_width: 2.0
venue: hall
real: true
