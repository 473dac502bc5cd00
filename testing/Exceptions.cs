namespace Heaproot.Testing;

/// <summary>Something leaks, or is alive. The message says what holds it.</summary>
public sealed class LeakException(string message) : Exception(message);

/// <summary>There is no verdict either way. The message says why, and what to do.</summary>
public sealed class LeakInconclusiveException(string message) : Exception(message);
