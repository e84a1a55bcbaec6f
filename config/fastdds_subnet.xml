<?xml version="1.0" encoding="UTF-8"?>
<!-- Shared memory large enough for camera images, and UDP to the local network. -->
<dds xmlns="http://www.eprosima.com">
  <profiles>
    <transport_descriptors>
      <transport_descriptor>
        <transport_id>shared_memory</transport_id>
        <type>SHM</type>
        <segment_size>33554432</segment_size>
        <maxMessageSize>1048576</maxMessageSize>
        <port_queue_capacity>2048</port_queue_capacity>
      </transport_descriptor>
      <transport_descriptor>
        <transport_id>network</transport_id>
        <type>UDPv4</type>
        <sendBufferSize>8388608</sendBufferSize>
        <receiveBufferSize>8388608</receiveBufferSize>
      </transport_descriptor>
    </transport_descriptors>
    <participant profile_name="vfoa" is_default_profile="true">
      <rtps>
        <useBuiltinTransports>false</useBuiltinTransports>
        <userTransports>
          <transport_id>shared_memory</transport_id>
          <transport_id>network</transport_id>
        </userTransports>
      </rtps>
    </participant>
    <!-- By default, the room that a backlog of images once took is kept for ever. -->
    <data_reader profile_name="vfoa_reader" is_default_profile="true">
      <historyMemoryPolicy>DYNAMIC</historyMemoryPolicy>
      <qos><data_sharing><kind>OFF</kind></data_sharing></qos>
    </data_reader>
    <data_writer profile_name="vfoa_writer" is_default_profile="true">
      <historyMemoryPolicy>DYNAMIC</historyMemoryPolicy>
      <qos><data_sharing><kind>OFF</kind></data_sharing></qos>
    </data_writer>
  </profiles>
</dds>
