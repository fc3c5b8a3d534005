# A full-size sports car. Units are SI; docs/cars.md explains every key.
title: road car

# The vehicle, with f1tenth_gym's keys
mu: 1.2
C_Sf: 12.0
C_Sr: 16.0
lf: 1.25
lr: 1.35
h: 0.0
m: 1200.0
I: 1800.0
s_min: -0.6
s_max: 0.6
sv_min: -3.0
sv_max: 3.0
v_switch: 21.23683316  # 240 kW
a_max: 9.4176  # 0.8 mu g
v_min: -10.0
v_max: 100.0
width: 1.8
length: 4.2

# What f1tenth_gym does not model, or fixes in its code
brake_ratio: 1.125  # 0.9 mu g
air_drag: 0.4
speed_gain: 4.0
traction_floor: 0.4
servo_gain: 1.0
servo_delay: 0.0
creep_speed: 4.0
physics_rate: 40.0

# The driver
v_top: 100.0
v_reverse: 10.0
rate: 20.0
latency: 0.0
laser_offset: 0.0
laser_range: 300.0
laser_fov: 6.283185307179586
laser_beams: 1080

# The largest faults of a real car. They are estimates, and not measurements.
vary_friction: 0.14
vary_drive: 0.35
vary_latency: 0.06
vary_trim: 0.005
vary_odometry: 0.08
vary_mount: 0.2
vary_noise: 0.1
vary_dropouts: 0.05

# The shares of randomised training with a speed limit, a box, and a closed road
vary_speed_limit: 0.1
vary_box: 0.3
vary_barrier: 0.05

# The autopilots' rays and laws
ray_range: 200.0
net_view: 1.4
net_spacing: 0.1
classic_gain: 0.2
min_speed: 4.0
lock_slack: 0.04

# Where it drives
road_width: 16.0
venue: circuit
real: false
