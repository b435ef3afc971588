package io.tablestream.deploy.internal.launcher;

import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.invoke.MethodHandleInfo;
import java.util.ArrayList;
import java.util.List;
import javassist.bytecode.BootstrapMethodsAttribute;
import javassist.bytecode.ClassFile;
import javassist.bytecode.ConstPool;

/**
 * Spells a class's lambdas as lines of a class list. The JVM lists only those that have run, and
 * must generate a class at every start for each of the others.
 */
public final class LambdaList {
  private LambdaList() {}

  public static List<String> of(InputStream classFile) throws IOException {
    ClassFile type = new ClassFile(new DataInputStream(classFile));
    ConstPool pool = type.getConstPool();
    List<String> lines = new ArrayList<>();
    if (type.getAttribute(BootstrapMethodsAttribute.tag) instanceof BootstrapMethodsAttribute all) {
      BootstrapMethodsAttribute.BootstrapMethod[] bootstraps = all.getMethods();
      for (int entry = 1; entry < pool.getSize(); entry++) {
        if (pool.getTag(entry) == ConstPool.CONST_InvokeDynamic) {
          BootstrapMethodsAttribute.BootstrapMethod bootstrap =
              bootstraps[pool.getInvokeDynamicBootstrap(entry)];
          // The archive cannot hold the others, such as serializable lambdas.
          if (pool.getMethodrefName(pool.getMethodHandleIndex(bootstrap.methodRef))
              .equals("metafactory")) {
            lines.add(line(pool, entry, bootstrap.arguments));
          }
        }
      }
    }
    return lines;
  }

  private static String line(ConstPool pool, int entry, int[] arguments) {
    int call = pool.getInvokeDynamicNameAndType(entry);
    int body = pool.getMethodHandleIndex(arguments[1]);
    int member = pool.getMemberNameAndType(body);
    return String.join(
        " ",
        "@lambda-proxy",
        pool.getClassName().replace('.', '/'),
        pool.getUtf8Info(pool.getNameAndTypeName(call)),
        pool.getUtf8Info(pool.getNameAndTypeDescriptor(call)),
        pool.getUtf8Info(pool.getMethodTypeInfo(arguments[0])),
        "REF_" + MethodHandleInfo.referenceKindToString(pool.getMethodHandleKind(arguments[1])),
        pool.getClassInfo(pool.getMemberClass(body)).replace('.', '/'),
        pool.getUtf8Info(pool.getNameAndTypeName(member)),
        pool.getUtf8Info(pool.getNameAndTypeDescriptor(member)),
        pool.getUtf8Info(pool.getMethodTypeInfo(arguments[2])));
  }
}
