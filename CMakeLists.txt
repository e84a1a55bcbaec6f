cmake_minimum_required(VERSION 3.20)
project(vfoa_ros)

option(FOR_WHEEL "setup.py drives the build, and packs the Python code itself" OFF)

find_package(ament_cmake REQUIRED)
find_package(rosidl_default_generators REQUIRED)
find_package(builtin_interfaces REQUIRED)
find_package(std_msgs REQUIRED)
find_package(geometry_msgs REQUIRED)
find_package(action_msgs REQUIRED)

# ROS from wheels names include folders that existed only on the machine that built them.
foreach(package action_msgs builtin_interfaces geometry_msgs service_msgs std_msgs
    unique_identifier_msgs)
  set(target ${package}::${package}__rosidl_generator_py)
  if(TARGET ${target})
    get_property(folders TARGET ${target} PROPERTY INTERFACE_INCLUDE_DIRECTORIES)
    foreach(folder ${folders})
      if(IS_ABSOLUTE "${folder}" AND NOT EXISTS "${folder}")
        list(REMOVE_ITEM folders "${folder}")
      endif()
    endforeach()
    set_property(TARGET ${target} PROPERTY INTERFACE_INCLUDE_DIRECTORIES ${folders})
  endif()
endforeach()

file(GLOB INTERFACES RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" CONFIGURE_DEPENDS
  msg/*.msg srv/*.srv action/*.action)
rosidl_generate_interfaces(${PROJECT_NAME} ${INTERFACES}
  DEPENDENCIES builtin_interfaces geometry_msgs std_msgs)

if(NOT FOR_WHEEL)
  # rosidl has already called ament_python_install_package, which allows one call per name.
  install(DIRECTORY vfoa_ros/ DESTINATION "${PYTHON_INSTALL_DIR}/vfoa_ros"
    PATTERN __pycache__ EXCLUDE PATTERN "*.so" EXCLUDE REGEX "/vfoa_ros/(msg|srv|action)$" EXCLUDE)
  install(PROGRAMS scripts/vfoa DESTINATION bin)
endif()

foreach(node capture skeleton head_pose gaze speech maps inference attention display overlay
    recorder console all_in_one graph)
  install(PROGRAMS scripts/node DESTINATION lib/${PROJECT_NAME} RENAME ${node})
endforeach()
install(DIRECTORY config launch DESTINATION share/${PROJECT_NAME} PATTERN __pycache__ EXCLUDE)

ament_export_dependencies(rosidl_default_runtime)
ament_package()
