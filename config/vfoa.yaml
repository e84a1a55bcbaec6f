# The default of every launch argument and node parameter.
# To keep your own, copy this file and pass params_file:=FILE.
/**:
  ros__parameters:
    # kinect, sim, a webcam (0, /dev/video0), a video, a Kinect .mkv, a rosbag, or a running driver:
    # azure_kinect, orbbec, realsense or kinect2.
    source: kinect
    # The scene file, which names people and places targets.
    scene: ""
    # The colour topic of a driver or a bag, instead of the usual.
    color_topic: ""
    # The registered depth topic, or none.
    depth_topic: ""
    # The colour camera's camera_info topic.
    info_topic: ""
    # Horizontal field of view in degrees, without intrinsics. 0 takes the scene's, or 70.
    hfov_deg: 0.0
    # The optical frame's name in what capture publishes.
    frame_id: vfoa_camera
    # Play a file again and again, instead of stopping at its end.
    loop: false
    # Chooses the simulated session.
    seed: 0
    # The share of prompts that the simulated child responds to.
    response_rate: 0.8
    # The simulated child's delay in responding, in seconds.
    response_delay_s: 1.0
    # Let capture compress its images, for a slow network.
    compress: false
    # default, or mediapipe for Apache-2.0 weights only.
    model_set: default
    # eye_patch, gaze360, gazenet, l2cs or mobilegaze.
    gaze_backend: eye_patch
    # Your own weights for the gaze back end.
    gaze_model: ""
    # The onnxruntime provider: cpu, cuda or openvino.
    provider: cpu
    # adaptive (the default), map_net, gaussian, aoi or cone.
    estimator: ""
    # A file from `vfoa fit` or `vfoa train`.
    fitted: ""
    # A new folder for a bag of features and results, and a report.
    record: ""
    # Also record the camera's images.
    record_images: false
    # Also record a compact video, for `vfoa review`.
    record_video: false
    # Serve the operator's page on this machine.
    console: false
    # The console's port. 0 takes a free one.
    console_port: 0
    # Open the console in a browser, or only print its link.
    console_browser: true
    # Publish the camera's image with the results drawn on it.
    overlay: false
    # localhost, or subnet to reach other machines.
    network: localhost
    # A prefix for every node and /vfoa topic.
    namespace: ""
    # Which nodes run here: all, processing (all but capture), or names with commas.
    nodes: all
    # Run all nodes in one process, to save memory.
    single_process: false
    # Follow /clock. Capture then keeps a bag's own stamps.
    use_sim_time: false
