<?xml version="1.0" encoding="UTF-8"?>
<!-- Shared memory large enough for camera images, and UDP on loopback only. -->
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
        <transport_id>loopback</transport_id>
        <type>UDPv4</type>
        <receiveBufferSize>8388608</receiveBufferSize>
        <maxInitialPeersRange>48</maxInitialPeersRange>
        <interfaceWhiteList>
          <address>127.0.0.1</address>
        </interfaceWhiteList>
      </transport_descriptor>
    </transport_descriptors>
    <participant profile_name="vfoa" is_default_profile="true">
      <rtps>
        <useBuiltinTransports>false</useBuiltinTransports>
        <userTransports>
          <transport_id>shared_memory</transport_id>
          <transport_id>loopback</transport_id>
        </userTransports>
        <builtin>
          <!-- Naming a unicast locator and a peer turns multicast off. -->
          <metatrafficUnicastLocatorList>
            <locator><udpv4><address>127.0.0.1</address></udpv4></locator>
          </metatrafficUnicastLocatorList>
          <initialPeersList>
            <locator><udpv4><address>127.0.0.1</address></udpv4></locator>
          </initialPeersList>
          <!-- A program with default settings finds us only through these announcements. -->
          <discovery_config>
            <leaseAnnouncement><sec>1</sec></leaseAnnouncement>
          </discovery_config>
        </builtin>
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
